//go:build !linux

package proc

import "io"

// A Drain stands in for the reader of some processes' output, where the system
// lets one process open another's pipe. This one does not.
type Drain struct{}

// Hold finds nothing to open.
func (*Drain) Hold([]Process) {}

// Empty has nothing to copy.
func (*Drain) Empty(io.Writer) {}

func drainPipelines([]Process) {}

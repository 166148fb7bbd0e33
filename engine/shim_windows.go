package engine

import "os/exec"

// No process can replace itself here, so cmd is run as a child like any other.
func become(*exec.Cmd) {}

package proc

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// Killed is the programs that had to be killed, and so may not have saved.
type Killed []KilledProgram

// KilledProgram has no arguments, since they may hold secrets.
type KilledProgram struct {
	Program string `json:"program"`
	PID     int    `json:"pid"`
}

// With names each of both once. It is never nil, so that JSON has a list.
func (k Killed) With(more Killed) Killed {
	all := append(Killed{}, k...)
	for _, one := range more {
		if !slices.Contains(all, one) {
			all = append(all, one)
		}
	}
	return all
}

// String is a clause for a sentence.
func (k Killed) String() string {
	const most = 5
	var names []string
	for _, one := range k[:min(len(k), most)] {
		names = append(names, fmt.Sprintf("%s (PID %d)", one.Program, one.PID))
	}
	if len(k) > most {
		names = append(names, fmt.Sprintf("%d more", len(k)-most))
	}
	return "killed " + strings.Join(names, ", ") + ", which did not stop in time"
}

// Report is all that a user should read of it, or nothing if none was killed.
func (k Killed) Report() string {
	if len(k) == 0 {
		return ""
	}
	return k.String() + " and may not have saved. The setting stopGraceSeconds gives more time."
}

// Program is the name that a user knows. Node renames its main thread.
func (p Process) Program() string {
	if strings.HasSuffix(p.Name, "MainThread") {
		if path, err := p.details().Exe(); err == nil {
			return filepath.Base(path)
		}
	}
	return p.Name
}

package proc

import (
	"os"
	"slices"
	"strings"
)

// Lineage lists this process and its living ancestors, nearest first.
func Lineage() ([]Process, error) {
	all, err := list()
	var line []Process
	for pid := os.Getpid(); ; {
		i := slices.IndexFunc(all, func(p Process) bool { return p.PID == pid })
		// On Windows an orphan keeps the number of its dead parent.
		if i < 0 || slices.Contains(line, all[i]) || len(line) > 0 && all[i].Start > line[len(line)-1].Start {
			return line, err
		}
		line, pid = append(line, all[i]), all[i].parent
	}
}

// Getenv is the value that p was started with, where the system tells.
func (p Process) Getenv(name string) string {
	for _, pair := range p.environ() {
		if value, ok := strings.CutPrefix(pair, name+"="); ok {
			return value
		}
	}
	return ""
}

// Args is p's command line, where the system tells.
func (p Process) Args() []string {
	args, _ := p.details().CmdlineSlice()
	return args
}

// Includes reports whether p, which may be this process, is in the group in
// its own right and not merely by descent.
func (g Group) Includes(p Process) bool {
	all, _ := list()
	return slices.ContainsFunc(g.roots(all), func(root Process) bool { return root.Identity == p.Identity })
}

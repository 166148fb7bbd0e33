package proc

import (
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
)

// Lineage lists this process and its living ancestors, nearest first.
func Lineage() ([]Process, error) { return LineageOf(os.Getpid()) }

// LineageOf is Lineage for any process.
func LineageOf(pid int) ([]Process, error) {
	find := lookup
	var err error
	if runtime.GOOS == "windows" { // where only the whole table has the parents
		var all []Process
		all, err = list()
		find = func(pid int) (Process, bool) {
			if i := slices.IndexFunc(all, func(p Process) bool { return p.PID == pid }); i >= 0 {
				return all[i], true
			}
			return Process{}, false
		}
	}
	var line []Process
	for {
		p, found := find(pid)
		// On Windows an orphan keeps the number of its dead parent.
		if !found || slices.Contains(line, p) || len(line) > 0 && p.Start > line[len(line)-1].Start {
			return line, err
		}
		line, pid = append(line, p), p.parent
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

// Inherited gives a Getenv that also asks a process's ancestors, and the leader of its Unix
// session: a server may be started with no variables, or write its title over them.
func Inherited(name string) func(Process) string {
	everyone := sync.OnceValues(list)
	return func(p Process) string {
		for asked := map[int]bool{}; !asked[p.PID]; {
			asked[p.PID] = true
			if value := p.Getenv(name); value != "" {
				return value
			}
			all, _ := everyone()
			i := slices.IndexFunc(all, func(other Process) bool {
				return other.PID != p.PID && other.PID == p.osSession && p.SharesSession(other)
			})
			if parent := slices.IndexFunc(all, p.ChildOf); parent >= 0 && (i < 0 || p.SharesSession(all[parent])) {
				i = parent
			}
			if i >= 0 {
				p = all[i]
			}
		}
		return ""
	}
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

package shell

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// writerIsBlind reports whether whoever writes to in cannot be reading out, as
// in "curl … | multichat session | tee log". It is false in doubt.
func writerIsBlind(in, out *os.File) bool {
	from, errIn := in.Stat()
	to, errOut := out.Stat()
	switch {
	case errIn != nil || errOut != nil || from.Mode()&fs.ModeCharDevice != 0: // a person may be typing
		return false
	case from.Mode().IsRegular() || to.Mode()&(fs.ModeNamedPipe|fs.ModeSocket) == 0:
		return true
	case from.Mode()&to.Mode()&fs.ModeNamedPipe == 0:
		return false
	}
	// Only Linux tells who holds a pipe's other end. Most often the parent has both.
	if name, _ := os.Readlink("/proc/self/fd/1"); !strings.HasPrefix(name, "pipe:") {
		return false
	}
	if writes, reads := holds(filepath.Join("/proc", strconv.Itoa(os.Getppid())), from, to); writes && reads {
		return false
	}
	processes, _ := filepath.Glob("/proc/[0-9]*")
	written := false
	return !slices.ContainsFunc(processes, func(process string) bool {
		writes, reads := holds(process, from, to)
		written = written || writes
		return writes && reads
	}) && written
}

// holds reports whether a process has one pipe open for writing, and another for reading.
func holds(process string, toWrite, toRead fs.FileInfo) (writes, reads bool) {
	const readable, writable = 0o400, 0o200
	descriptors, _ := os.ReadDir(filepath.Join(process, "fd"))
	for _, descriptor := range descriptors {
		path := filepath.Join(process, "fd", descriptor.Name())
		// Other files are not looked at: one may be on a mount that hangs.
		if target, _ := os.Readlink(path); !strings.HasPrefix(target, "pipe:") {
			continue
		}
		link, errLink := descriptor.Info()
		if pipe, err := os.Stat(path); err == nil && errLink == nil {
			writes = writes || link.Mode()&writable != 0 && os.SameFile(pipe, toWrite)
			reads = reads || link.Mode()&readable != 0 && os.SameFile(pipe, toRead)
		}
	}
	return writes, reads
}

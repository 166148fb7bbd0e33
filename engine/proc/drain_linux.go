package proc

import (
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
)

// A Drain stands in for the reader of some processes' output. Without one, a
// program whose reader has died is killed by SIGPIPE when it prints "saving".
type Drain struct{ pipes map[string]*os.File }

// Hold opens each output pipe that none of the processes reads. It takes nothing
// out, so the true reader may still be alive.
func (d *Drain) Hold(processes []Process) {
	outputs, read := map[string]string{}, map[string]bool{}
	for _, p := range processes {
		descriptors, _ := filepath.Glob("/proc/" + strconv.Itoa(p.PID) + "/fd/*")
		for _, path := range descriptors {
			pipe, _ := os.Readlink(path)
			if !strings.HasPrefix(pipe, "pipe:") {
				continue
			}
			if link, err := os.Lstat(path); err == nil && link.Mode()&0o400 != 0 {
				read[pipe] = true
			} else if number := filepath.Base(path); number == "1" || number == "2" {
				outputs[pipe] = path
			}
		}
	}
	if d.pipes == nil {
		d.pipes = map[string]*os.File{}
	}
	for pipe, path := range outputs {
		if d.pipes[pipe] == nil && !read[pipe] {
			if file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0); err == nil {
				d.pipes[pipe] = file
			}
		}
	}
}

// Empty copies all that is held to out, for as long as anything writes.
func (d *Drain) Empty(out io.Writer) {
	for _, file := range d.pipes {
		go func() {
			_, _ = io.Copy(out, file)
			_ = file.Close()
		}()
	}
}

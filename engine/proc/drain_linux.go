package proc

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// A Drain stands in for the reader of some processes' output. Without one, a
// program whose reader has died is killed by SIGPIPE when it prints "saving".
type Drain struct{ pipes map[string]*os.File }

// Hold opens each output pipe that none of the processes reads. It takes nothing
// out, so the true reader may still be alive.
func (d *Drain) Hold(processes []Process) {
	outputs, readers := pipesOf(processes)
	if d.pipes == nil {
		d.pipes = map[string]*os.File{}
	}
	for pipe, path := range outputs {
		if d.pipes[pipe] == nil && len(readers[pipe]) == 0 {
			if file, err := openToRead(path); err == nil {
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

// drainPipelines lets the server of "server | tee log" print as it saves, though
// tee ends at once. Asking tee's like later instead would have "find | xargs rm"
// take half an input for the whole.
func drainPipelines(processes []Process) {
	outputs, readers := pipesOf(processes)
	for pipe, path := range outputs {
		if len(readers[pipe]) == 0 {
			continue
		}
		file, err := openToRead(path)
		if err != nil {
			continue
		}
		go func() {
			for began := time.Now(); slices.ContainsFunc(readers[pipe], Identity.Alive); {
				rest(began)
			}
			_, _ = io.Copy(io.Discard, file)
			_ = file.Close()
		}()
	}
}

// pipesOf gives a path to each pipe that the processes print to, and those of them that read it.
func pipesOf(processes []Process) (outputs map[string]string, readers map[string][]Identity) {
	outputs, readers = map[string]string{}, map[string][]Identity{}
	for _, p := range processes {
		descriptors, _ := filepath.Glob("/proc/" + strconv.Itoa(p.PID) + "/fd/*")
		for _, path := range descriptors {
			pipe, _ := os.Readlink(path)
			if !strings.HasPrefix(pipe, "pipe:") {
				continue
			}
			if link, err := os.Lstat(path); err == nil && link.Mode()&0o400 != 0 {
				readers[pipe] = append(readers[pipe], p.Identity)
			} else if number := filepath.Base(path); number == "1" || number == "2" {
				outputs[pipe] = path
			}
		}
	}
	return outputs, readers
}

func openToRead(pipe string) (*os.File, error) {
	return os.OpenFile(pipe, os.O_RDONLY|syscall.O_NONBLOCK, 0)
}

package rig

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// Pictures is set for a run that is to remake the docs' pictures.
var Pictures = flag.Bool("picture", false, "write the pictures in docs")

// Picture holds a screen to be fit for the docs, and with -picture draws it there.
func (term *Terminal) Picture(name string) {
	t := term.w.T
	t.Helper()
	capture := term.Tmux("capture-pane", "-p", "-e", "-N")
	if Omits(t, capture, term.w.Root); !*Pictures {
		return
	}
	draw := exec.Command("go", "run", "./test/dashboard/svg")
	draw.Dir, draw.Stdin, draw.Stderr = Source(), strings.NewReader(capture), os.Stderr
	svg, err := draw.Output()
	Must(t, err)
	term.w.Write(filepath.Join(Source(), "docs", name), string(svg))
}

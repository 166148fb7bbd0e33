package doctor

import (
	"cmp"
	"os"
	"strings"

	"golang.org/x/term"

	"multichat/remote/update"
)

// System is what a bug report needs to know of the machine.
type System struct {
	Build    string         `json:"multichat"`
	Platform string         `json:"platform"`
	OS       Words          `json:"os"`
	Git      literal        `json:"git"`
	Shells   []ShellVersion `json:"shells"`
	Terminal literal        `json:"terminal"`
	SSH      bool           `json:"ssh"`
}

// ShellVersion is an installed shell. Its version is empty if it tells none.
type ShellVersion struct {
	Name    literal `json:"name"`
	Version literal `json:"version"`
}

func describeSystem() System {
	build := update.Running()
	return System{
		Build: string(build.Version), Platform: string(build.Platform), OS: describeOS(), Shells: []ShellVersion{}, Terminal: terminalKind(),
		SSH: cmp.Or(os.Getenv("SSH_CONNECTION"), os.Getenv("SSH_CLIENT"), os.Getenv("SSH_TTY")) != "",
	}
}

// terminalKind goes by the variables first, since a report is mostly piped. The
// innermost terminal comes first, as it inherits the variables of those around it.
func terminalKind() literal {
	program := oneOf(os.Getenv("TERM_PROGRAM"), "tmux", "vscode", "Apple_Terminal", "iTerm.app", "WezTerm", "ghostty", "mintty", "WarpTerminal", "Hyper", "Tabby")
	family, _, _ := strings.Cut(os.Getenv("TERM"), "-")
	switch {
	case os.Getenv("TMUX") != "":
		return "tmux"
	case program != "":
		return program
	case os.Getenv("WT_SESSION") != "":
		return "Windows Terminal"
	case os.Getenv("ConEmuPID") != "":
		return "ConEmu"
	case family != "":
		return cmp.Or(oneOf(family, "xterm", "screen", "tmux", "alacritty", "foot", "rxvt", "linux", "vt100", "cygwin", "dumb"), "other")
	case term.IsTerminal(int(os.Stdin.Fd())) || term.IsTerminal(int(os.Stderr.Fd())):
		return "console"
	}
	return "none"
}

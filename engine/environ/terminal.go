package environ

import (
	"os"
	"slices"
	"strings"
)

// isTerminal is true of a person's terminal, on Linux or macOS. A serial port, such as /dev/ttyS0, is none.
func isTerminal(path string) bool {
	kind := strings.TrimRight(path, "0123456789")
	return path == "/dev/console" || kind != path && slices.Contains([]string{"/dev/pts/", "/dev/tty", "/dev/ttys"}, kind)
}

// paneHandles name a pane, a window or an editor by a number or a socket, so only their names can tell them.
var paneHandles = []string{
	"TMUX", "TMUX_PANE", "STY", "WINDOW", "ZELLIJ", "ZELLIJ_PANE_ID", "ZELLIJ_SESSION_NAME", "WINDOWID",
	"WT_SESSION", "TERM_SESSION_ID", "ITERM_SESSION_ID", "KITTY_WINDOW_ID", "KITTY_LISTEN_ON", "WEZTERM_PANE", "WEZTERM_UNIX_SOCKET",
	"KONSOLE_DBUS_SESSION", "KONSOLE_DBUS_WINDOW", "GNOME_TERMINAL_SCREEN", "ALACRITTY_WINDOW_ID", "ALACRITTY_SOCKET", "NVIM",
}

func leadsToTerminal(pair string) bool {
	name, value, _ := strings.Cut(pair, "=")
	return slices.Contains(paneHandles, name) || isTerminal(value)
}

// WithoutTerminal drops what leads to the starter's terminal.
func WithoutTerminal(env []string) []string { return slices.DeleteFunc(env, leadsToTerminal) }

// OnOwnTerminal is env for a program that runs on this process's terminal.
func OnOwnTerminal(env []string) []string {
	env = WithoutTerminal(env)
	for _, pair := range os.Environ() {
		if leadsToTerminal(pair) {
			name, value, _ := strings.Cut(pair, "=")
			env = With(env, name, value)
		}
	}
	return env
}

// OnTerminal is env for a program that runs on the terminal at device. gpg cannot find it
// by itself, since Git gives it a pipe.
func OnTerminal(env []string, device string) []string {
	if Get(env, "SSH_CONNECTION") != "" { // by which programs choose the terminal's clipboard
		env = With(env, "SSH_TTY", device)
	}
	return With(env, "GPG_TTY", device)
}

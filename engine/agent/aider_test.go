package agent

import "testing"

// The screens are written from Aider's source.
func TestAidersScreens(t *testing.T) {
	read := aider().Watch(nil)
	for _, c := range []struct{ what, screen, want string }{
		{"its start", "Aider v0.86.2\n‸", ""},
		{"a wrapped question", "Aider v0.86.2\nAdd .aider* to .gitignore (recommended)? (Y)es/\n(N)o [Yes]: ‸", "asks: Aider v0.86.2\nAdd .aider* to .gitignore (recommended)? (Y)es/\n(N)o [Yes]:"},
		{"a draft", "Aider v0.86.2\n─\narchitect multi> half‸", "ready draft resting"},
		{"a silent model", "> hello\n‸", "busy"},
		{"a command", "> hello\ntouch one\nRun shell command? (Y)es/(N)o/(D)on't ask again [Yes]: ‸", "asks: touch one\nRun shell command? (Y)es/(N)o/(D)on't ask again [Yes]:"},
		{"an answered question", "> hello\nRun shell command? (Y)es/(N)o [Yes]: y\n‸", "busy"},
		{"an answer", "> hello\nHi\n─\nmain.go\n> ‸", "ready resting finished"},
		{"Ctrl-C", "> hello\n^C again to exit\n─\n> ‸", "ready resting"},
		{"the turn after that", "^C again to exit\n─\n> again\nHi\n─\n> ‸", "ready resting finished"},
	} {
		wantSight(t, c.what, read(still("", c.screen)), c.want)
	}
}

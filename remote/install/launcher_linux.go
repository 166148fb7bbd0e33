package install

import (
	"os"
	"path/filepath"
	"strings"
)

// Next is what to do once the entries are there.
const Next = "Open MultiChat from your applications menu."

func entries() ([]Entry, error) {
	data := os.Getenv("XDG_DATA_HOME")
	if !filepath.IsAbs(data) {
		home, err := os.UserHomeDir()
		if err != nil {
			return nil, err
		}
		data = filepath.Join(home, ".local", "share")
	}
	return []Entry{{"desktop entry", filepath.Join(data, "applications", "multichat.desktop"), writeDesktopEntry}}, nil
}

func writeDesktopEntry(path string, command []string) error {
	// Exec is unescaped twice: as a value in the file, and then as a command line.
	escape := strings.NewReplacer(`\`, `\\\\`, `"`, `\\"`, "`", "\\\\`", `$`, `\\$`, "%", "%%", "\n", `\n`, "\r", `\r`)
	words := make([]string, len(command))
	for i, word := range command {
		words[i] = `"` + escape.Replace(word) + `"`
	}
	return os.WriteFile(path, []byte(`[Desktop Entry]
Type=Application
Name=`+name+`
Comment=Watch the AI chats that work on this machine
Exec=`+strings.Join(words, " ")+`
Icon=utilities-terminal
Terminal=true
Categories=Development;
`), 0o644)
}

package install

import (
	"os"
	"path/filepath"
	"strings"
)

// Next is what to do once the entries are there.
const Next = "Open MultiChat from the Applications folder in your home."

func entries() ([]Entry, error) {
	home, err := os.UserHomeDir()
	if err != nil {
		return nil, err
	}
	return []Entry{{"Terminal launcher", filepath.Join(home, "Applications", name+".command"), writeCommandFile}}, nil
}

func writeCommandFile(path string, command []string) error {
	script := "#!/bin/sh\nexec"
	for _, word := range command {
		script += " '" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	return os.WriteFile(path, []byte(script+"\n"), 0o755)
}

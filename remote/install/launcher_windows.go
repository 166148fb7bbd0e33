package install

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/windows"
	"golang.org/x/sys/windows/registry"

	"multichat/engine/fault"
	"multichat/engine/proc"
)

// Next is what to do once the entries are there.
const Next = "Restart Windows Terminal and pick MultiChat from its menu, or open the shortcut on your desktop."

func entries() ([]Entry, error) {
	local, err := os.UserCacheDir() // %LocalAppData%
	if err != nil {
		return nil, err
	}
	desktop, err := windows.KnownFolderPath(windows.FOLDERID_Desktop, windows.KF_FLAG_DONT_VERIFY) // OneDrive may have moved it
	if err != nil {
		return nil, err
	}
	return []Entry{
		{"Windows Terminal profile", filepath.Join(local, "Microsoft", "Windows Terminal", "Fragments", name, "multichat.json"), writeFragment},
		{"desktop shortcut", filepath.Join(desktop, name+".lnk"), writeShortcut},
	}, nil
}

type fragment struct {
	Profiles []profile `json:"profiles"`
}

type profile struct {
	Name              string `json:"name"`
	CommandLine       string `json:"commandline"`
	StartingDirectory string `json:"startingDirectory"`
}

func writeFragment(path string, command []string) error {
	// A program's own name ends at its second quote, so nothing can keep a % there.
	if expanded, err := registry.ExpandString(command[0]); err != nil || expanded != command[0] {
		return fault.Invalid("SETUP_FAILED", "Windows would take part of %s for a variable", command[0]).
			Next("Move it to a folder with no %% in its path, then run multichat setup again.")
	}
	line := `"` + command[0] + `" ` + unexpandable(command[1:])
	text, err := json.MarshalIndent(fragment{[]profile{{name, line, "%USERPROFILE%"}}}, "", "  ")
	if err != nil {
		return err
	}
	return os.WriteFile(path, text, 0o644)
}

func writeShortcut(path string, command []string) error {
	if terminal, err := proc.Find("", "wt.exe"); err == nil { // Windows 10 would open the old console
		command = []string{terminal, "--profile", name}
	}
	return saveShortcut(path, command[0], unexpandable(command[1:]), "%USERPROFILE%")
}

// unexpandable joins words that hold no quote, as no path does. Windows Terminal
// and Explorer both replace %NAME% first, and have no escape for that. So each %
// stands outside the quotes, where no name follows it.
func unexpandable(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		if !strings.Contains(word, "%") {
			quoted[i] = windows.EscapeArg(word)
			continue
		}
		parts := strings.Split(word, "%")
		for j, part := range parts {
			bare := strings.TrimRight(part, `\`) // a backslash would escape the quote after it
			parts[j] = `"` + part + part[len(bare):] + `"`
		}
		quoted[i] = strings.Join(parts, "%")
	}
	return strings.Join(quoted, " ")
}

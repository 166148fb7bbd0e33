package workspace

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"multichat/engine/fault"
	"multichat/engine/state"
)

// IncludeLines is patterns, or paths in the checkout, as the list has them. It refuses what Include cannot add.
func (w Workspace) IncludeLines(patterns []string) (lines []string, _ error) {
	list := filepath.Join(w.Checkout, includeFile)
	for _, pattern := range patterns {
		switch info, err := os.Lstat(list); {
		case w.Checkout == "":
			return nil, fault.Invalid("USAGE", "%s is in no Git checkout, so its sessions have no worktree to copy files to", w.Origin).Next("Leave out --include.")
		case err == nil && !info.Mode().IsRegular(): // a commit could aim a link at any file of the user's
			return nil, fault.Invalid("USAGE", "%s is not a plain file", list).Next("Add the lines to it yourself.")
		case strings.TrimSpace(pattern) == "" || strings.ContainsAny(pattern, "\r\n\x00"):
			return nil, fault.Invalid("USAGE", "%q is not one line of %s", pattern, includeFile).Next("Give a pattern as in .gitignore, such as .env or certs/.")
		}
		rest, inside := state.Within(w.Checkout, state.TypedPath(pattern))
		switch line := strings.TrimPrefix(filepath.ToSlash(pattern), "./"); {
		case inside && filepath.IsAbs(state.TypedPath(pattern)):
			lines = append(lines, "/"+filepath.ToSlash(rest))
		case strings.HasPrefix(line, "../") || filepath.VolumeName(pattern) != "":
			return nil, fault.Invalid("USAGE", "%s leads outside the checkout", pattern).Next("Give a pattern from the root of %s.", w.Checkout)
		default:
			lines = append(lines, line)
		}
	}
	return lines, nil
}

// Include adds such lines to the list at the root of the user's checkout, and returns its path.
func (w Workspace) Include(patterns []string) (string, error) {
	list := filepath.Join(w.Checkout, includeFile)
	was, err := readList(list)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("reading %s: %w", list, err)
	}
	text := was
	for _, pattern := range patterns {
		if !slices.Contains(strings.Split(text, "\n"), pattern) {
			if text != "" && !strings.HasSuffix(text, "\n") {
				text += "\n"
			}
			text += pattern + "\n"
		}
	}
	if text == was {
		return list, nil
	}
	return list, extendList(list, text[len(was):])
}

// extendList writes the addition as the list is written: in its encoding, and with its line ends.
func extendList(list, addition string) error {
	saved, _ := os.ReadFile(list) // it has just been read, or is not there
	var encoder transform.Transformer = transform.Nop
	switch {
	case bytes.HasPrefix(saved, []byte{0xff, 0xfe}):
		encoder = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewEncoder()
	case bytes.HasPrefix(saved, []byte{0xfe, 0xff}):
		encoder = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM).NewEncoder()
	}
	if bytes.Contains(saved, []byte("\r")) {
		addition = strings.ReplaceAll(addition, "\n", "\r\n")
	}
	encoded, _, err := transform.String(encoder, addition)
	if err != nil {
		return err
	}
	file, err := os.OpenFile(list, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	_, err = file.WriteString(encoded)
	return errors.Join(err, file.Close())
}

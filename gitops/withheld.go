package gitops

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Withheld is the untracked files and folders of a worktree that stay out of its
// commits and diffs, whatever its .gitignore files come to say. It is sorted, and
// a folder's name ends in a slash.
//
// Git has no ignore list for one worktree: info/exclude is shared with the user's
// checkout. So a session gets a core.excludesFile of its own through its
// environment, which holds the user's global rules and then these names.
type Withheld []string

// The files for that, in the worktree's admin folder.
const (
	withheldNames    = "multichat-withheld"
	withheldRules    = "multichat-exclude"
	withheldSettings = "multichat-config"
)

// WithheldIn reads what is withheld in a worktree.
func WithheldIn(adminDir string) (Withheld, error) {
	names, err := os.ReadFile(filepath.Join(adminDir, withheldNames))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return splitNUL(string(names)), err
}

// Has reports whether a file, or a folder that it lies in, is withheld.
func (w Withheld) Has(file string) bool {
	for name := file; name != "./"; name = path.Dir(strings.TrimSuffix(name, "/")) + "/" {
		if _, found := slices.BinarySearch(w, name); found {
			return true
		}
	}
	return false
}

// Withhold records the names, and writes the rules for them.
func (g Git) Withhold(ctx context.Context, adminDir string, names Withheld) error {
	if len(names) == 0 {
		return nil
	}
	if err := writeWhole(filepath.Join(adminDir, withheldNames), []byte(strings.Join(names, "\x00"))); err != nil {
		return err
	}
	return g.RenewWithheld(ctx, adminDir)
}

// RenewWithheld brings the rules in line with the user's global ones, and with where adminDir is.
func (g Git) RenewWithheld(ctx context.Context, adminDir string) error {
	names, err := WithheldIn(adminDir)
	if err != nil || len(names) == 0 {
		return err
	}
	global, err := g.globalExcludes(ctx)
	if err != nil {
		return err
	}
	rules := bytes.NewBuffer(global)
	literal := strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, " ", `\ `, "\n", "?", "\r", "?")
	for _, name := range names {
		fmt.Fprintf(rules, "\n/%s", literal.Replace(name))
	}
	file := filepath.Join(adminDir, withheldRules)
	return errors.Join(writeWhole(file, append(rules.Bytes(), '\n')),
		writeWhole(filepath.Join(adminDir, withheldSettings), []byte(configEntry("core.excludesFile\n"+filepath.ToSlash(file)))))
}

// globalExcludes is the text of the file that Git would read in place of ours.
func (g Git) globalExcludes(ctx context.Context) ([]byte, error) {
	out, err := g.run(ctx, "config", "-z", "--type=path", "--get-all", "core.excludesFile")
	if err != nil && !exitedWith(err, 1) {
		return nil, err
	}
	file := defaultFile("ignore")
	for value := range strings.SplitAfterSeq(out, "\x00") {
		if value, ok := strings.CutSuffix(value, "\x00"); ok && path.Base(value) != withheldRules {
			file = value
		}
	}
	if !filepath.IsAbs(file) {
		file = filepath.Join(g.dir, file)
	}
	text, _ := os.ReadFile(file) // Git too does without one that it cannot read
	return text, nil
}

// defaultFile is the user's global file of that name, unless a setting names another.
func defaultFile(name string) string {
	if dir := os.Getenv("XDG_CONFIG_HOME"); dir != "" {
		return filepath.Join(dir, "git", name)
	}
	return userFile(name)
}

// writeWhole replaces a file at once, unless it has that content already.
func writeWhole(file string, data []byte) error {
	if have, err := os.ReadFile(file); err == nil && bytes.Equal(have, data) {
		return nil
	}
	draft := fmt.Sprintf("%s.%s.multichat", file, rand.Text()[:8])
	err := os.WriteFile(draft, data, 0o666)
	if err == nil {
		err = os.Rename(draft, file)
	}
	if err != nil {
		_ = os.Remove(draft)
	}
	return err
}

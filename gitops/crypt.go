package gitops

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

// CryptKeysIn is where git-crypt looks for a checkout's keys: in its own Git folder, and not in the one that worktrees share.
func CryptKeysIn(gitDir string) string { return filepath.Join(gitDir, "git-crypt", "keys") }

// cryptFilters names the git-crypt filters that the tracked .gitattributes files ask for. It runs
// git only if the index at adminDir may have such a file below the root.
func (g Git) cryptFilters(ctx context.Context, adminDir string) []string {
	const name = ".gitattributes"
	files := []string{name}
	if index, _ := os.ReadFile(filepath.Join(adminDir, "index")); bytes.Contains(index, []byte("/"+name)) {
		out, _ := g.run(ctx, "ls-files", "-z", "--", ":(glob)*/**/"+name) // the answer is only for a note
		files = append(files, splitNUL(out)...)
	}
	var filters []string
	for _, file := range files {
		if text, _ := os.ReadFile(filepath.Join(g.dir, file)); bytes.Contains(text, []byte("filter=git-crypt")) {
			for _, match := range regexp.MustCompile(`(?m)^[^#\n].*\sfilter=(git-crypt[\w-]*)`).FindAllSubmatch(text, -1) {
				filters = append(filters, string(match[1]))
			}
		}
	}
	slices.Sort(filters)
	return slices.Compact(filters)
}

// LockedKeys names the git-crypt keys that a checkout needs, and that have no filter or no key.
func (g Git) LockedKeys(ctx context.Context, adminDir string) (locked []string) {
	for _, filter := range g.cryptFilters(ctx, adminDir) {
		key := cmp.Or(strings.TrimPrefix(strings.TrimPrefix(filter, "git-crypt"), "-"), "default")
		_, noKey := os.Stat(filepath.Join(CryptKeysIn(adminDir), key))
		if command, _ := g.run(ctx, "config", "--get", "filter."+filter+".smudge"); noKey != nil || command == "" {
			locked = append(locked, key)
		}
	}
	return locked
}

const cryptSettings = "multichat-crypt"

// KeepCryptFilters gives a session's Git git-crypt's filters in a file of its own. git-crypt lock takes them out of the settings that
// all worktrees share, and the session would go on to commit its decrypted files in the clear. With them, and no key, Git refuses.
func (g Git) KeepCryptFilters(ctx context.Context, adminDir string) error {
	out, err := g.run(ctx, "config", "-z", "--get-regexp", `^filter\.git-crypt`)
	if exitedWith(err, 1) { // those that it has kept stay
		return nil
	} else if err != nil {
		return err
	}
	var text strings.Builder
	for _, setting := range splitNUL(out) {
		text.WriteString(configEntry(setting))
	}
	return writeWhole(filepath.Join(adminDir, cryptSettings), []byte(text.String()))
}

// Decrypt checks out again the files of these keys that were written without one. Git would take them for changed, and encrypt them twice.
func (g Git) Decrypt(ctx context.Context, keys []string) error {
	args := []string{"ls-files", "-z", "--stage", "--"}
	for _, key := range keys {
		args = append(args, ":(attr:filter="+strings.TrimSuffix("git-crypt-"+key, "-default")+")")
	}
	out, err := g.run(ctx, args...)
	var encrypted strings.Builder
	for _, line := range splitNUL(out) {
		facts, name, _ := strings.Cut(line, "\t")
		file := filepath.Join(g.dir, name)
		if !isEncrypted(file) {
			continue
		}
		if blob, _ := g.run(ctx, "hash-object", "--no-filters", "--", name); strings.HasSuffix(facts, " "+blob+" 0") {
			encrypted.WriteString(name + "\x00")
			err = cmp.Or(err, os.Chtimes(file, time.Time{}, time.Unix(1, 0))) // or Git finds it up to date
		}
	}
	if err == nil && encrypted.Len() > 0 {
		_, err = g.withInput(encrypted.String()).run(ctx, "checkout-index", "--force", "--index", "-z", "--stdin")
	}
	return err
}

const cryptHeader = "\x00GITCRYPT\x00"

func isEncrypted(path string) bool {
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, int64(len(cryptHeader))))
	return string(start) == cryptHeader
}

// UsesCrypt reports whether a checkout's attributes name a git-crypt filter.
func (g Git) UsesCrypt(ctx context.Context, adminDir string) bool {
	return len(g.cryptFilters(ctx, adminDir)) > 0
}

// InTheClear returns those of the entries that the checkout's attributes want encrypted, and that are not.
func (g Git) InTheClear(ctx context.Context, entries []IndexEntry) (exposed []IndexEntry, err error) {
	var paths strings.Builder
	for _, entry := range entries {
		paths.WriteString(entry.Path + "\x00")
	}
	out, err := g.withInput(paths.String()).run(ctx, "check-attr", "-z", "--stdin", "filter")
	answers := strings.Split(out, "\x00") // the path, the attribute and its value, for each
	for i, entry := range entries {
		if err != nil || 3*i+2 >= len(answers) || !strings.HasPrefix(answers[3*i+2], "git-crypt") || !strings.HasPrefix(entry.Mode, "100") {
			continue
		}
		var content string
		if content, err = g.offline().run(ctx, "cat-file", "blob", string(entry.Object)); content != "" && !strings.HasPrefix(content, cryptHeader) {
			exposed = append(exposed, entry)
		}
	}
	return exposed, err
}

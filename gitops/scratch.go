package gitops

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Scratch is a Git whose writes go to a temporary folder.
type Scratch struct {
	Git
	folder string
}

// Scratch keeps new objects out of the repository at commonDir.
func (g Git) Scratch(commonDir string) (Scratch, error) {
	s, err := g.scratch()
	if err != nil {
		return s, err
	}
	s.Git = g.WithEnv("GIT_OBJECT_DIRECTORY=" + objectsIn(s.folder))
	if err = makeObjects(s.folder, commonDir); err != nil {
		s.Close()
	}
	return s, err
}

func objectsIn(folder string) string { return filepath.Join(folder, "objects") }

// makeObjects gives a folder a place for objects, through which the repository's can be read too.
func makeObjects(folder, commonDir string) error {
	info := filepath.Join(objectsIn(folder), "info")
	if err := os.MkdirAll(info, 0o700); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(info, "alternates"), []byte(filepath.ToSlash(commonDir)+"/objects\n"), 0o600)
}

func (g Git) scratch() (Scratch, error) {
	folder, err := os.MkdirTemp("", "multichat-git-")
	return Scratch{Git: g, folder: folder}, err
}

// Close throws away all that was written.
func (s Scratch) Close() { _ = os.RemoveAll(s.folder) }

// copyIndex goes on with a copy of the index in adminDir.
func (s *Scratch) copyIndex(adminDir string) error {
	from, to := filepath.Join(adminDir, "index"), filepath.Join(s.folder, "index")
	s.Git = s.WithEnv("GIT_INDEX_FILE=" + to)
	info, err := os.Stat(from)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	// Git distrusts the entries that are as new as the index, so the copy must be no newer.
	return errors.Join(copyWhole(from, to), os.Chtimes(to, info.ModTime(), info.ModTime()))
}

// copyWhole holds none of the file in memory, which a session would keep long after.
func copyWhole(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Close())
}

// edit runs a command that writes the copied index, with nothing set off by that.
func (s Scratch) edit(ctx context.Context, input string, args ...string) (string, error) {
	return s.withInput(input).run(ctx, append([]string{
		"-c", "core.splitIndex=false", "-c", "core.ignoreStat=false", "-c", "core.safecrlf=false",
		"-c", "core.hooksPath=" + s.folder,
	}, args...)...)
}

func (s Scratch) updateIndex(ctx context.Context, paths []string, flags ...string) error {
	if len(paths) == 0 {
		return nil
	}
	_, err := s.edit(ctx, strings.Join(paths, "\x00")+"\x00", append(append([]string{"update-index"}, flags...), "-z", "--stdin")...)
	return err
}

// Enabled reports whether a setting is true.
func (g Git) Enabled(ctx context.Context, key string) bool {
	out, _ := g.run(ctx, "config", "--type=bool", "--get", key)
	return out == "true"
}

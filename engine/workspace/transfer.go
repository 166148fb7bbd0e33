package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"multichat/engine/state"
	"multichat/gitops"
)

// A transfer copies untracked files from one checkout to a new one. Its names are from their roots, with slashes.
type transfer struct {
	from, to string
	aliases  []string   // other checkouts that stand for from
	git      gitops.Git // of the new one
}

func (p *Plan) transfer(mark string) transfer {
	return transfer{from: p.location.Top, to: p.Path, aliases: p.sources(), git: p.git().WithEnv(mark)}
}

// transferred is what became of the files.
type transferred struct {
	copied   []string
	exposed  []string // left out, since the new checkout does not ignore them
	outside  []string // links that were left out, since they lead to a folder outside the repository
	dangling []string // links to what the new checkout does not have
	failures []error
}

func (r *transferred) add(name string, err error) {
	switch {
	case err == nil:
		r.copied = append(r.copied, name)
	case !errors.Is(err, fs.ErrExist): // the base's own version wins
		r.failures = append(r.failures, fmt.Errorf("%s: %w", name, err))
	}
}

// copiers is how many folders are filled at once. Most of the time goes in waiting for the file system.
const copiers = 8

// run keeps only the copies that the new checkout ignores too. Any other would
// be committed by the next git add -A, whoever runs it. If it fails, it keeps none.
func (t transfer) run(ctx context.Context, files []string, m *meter) (result transferred, err error) {
	if len(files) == 0 {
		return result, nil
	}
	// Through a root, so that no link in the checkout leads a write outside it.
	root, err := os.OpenRoot(t.to)
	if err != nil {
		return result, err
	}
	defer root.Close()
	m.total.Store(int64(len(files)))
	folders := map[string][]string{}
	for _, name := range files {
		folders[path.Dir(name)] = append(folders[path.Dir(name)], name)
	}
	var links []string
	var mu sync.Mutex
	var all errgroup.Group
	all.SetLimit(copiers)
	for folder, names := range folders {
		all.Go(func() error {
			t.copyFolder(ctx, root, folder, names, func(name string, err error) {
				mu.Lock()
				defer mu.Unlock()
				if m.done.Add(1); errors.Is(err, errIsLink) {
					links = append(links, name)
				} else {
					result.add(name, err)
				}
			})
			return nil
		})
	}
	_ = all.Wait()
	slices.Sort(links)
	t.copyLinks(ctx, root, links, &result) // last, so that nothing is written through one
	slices.Sort(result.copied)
	slices.SortFunc(result.failures, func(a, b error) int { return cmp.Compare(a.Error(), b.Error()) })
	copied := result.copied
	if result.copied, result.exposed, err = t.keepIgnored(ctx, root, copied); err != nil {
		takeBack(root, copied)
	}
	result.dangling = slices.DeleteFunc(result.dangling, func(name string) bool { return !state.Exists(filepath.Join(t.to, name)) })
	return result, err
}

var errIsLink = errors.New("it is a link")

func (t transfer) copyFolder(ctx context.Context, root *os.Root, folder string, names []string, done func(name string, err error)) {
	dir, noFolder := openFolder(root, folder)
	if noFolder == nil {
		defer dir.Close()
	}
	for _, name := range names {
		from := filepath.Join(t.from, name)
		info, err := os.Lstat(from)
		switch err = cmp.Or(ctx.Err(), noFolder, err); {
		case err != nil:
		case isLink(from, info):
			err = errIsLink
		case namesItsPlace(name, info):
			err = t.copyRelocated(from, info, dir, path.Base(name))
		default:
			err = copyFile(from, info, dir, path.Base(name))
		}
		done(name, err)
	}
}

func openFolder(root *os.Root, folder string) (*os.Root, error) {
	if err := root.MkdirAll(filepath.FromSlash(folder), 0o777); err != nil {
		return nil, err
	}
	return root.OpenRoot(filepath.FromSlash(folder))
}

// copyFile shares the file's blocks where the file system can, until either side writes. The copy keeps
// the file's time, so that a build does not take the user's output for newer than the session's sources.
func copyFile(from string, info fs.FileInfo, dir *os.Root, name string) error {
	if !state.HoldsBytes(info.Mode()) {
		return errors.New("only plain files are copied")
	}
	return cloneFile(from, info, dir, name)
}

// writeFile makes a new file with the mode and time of info, whole or not at all.
func writeFile(dir *os.Root, name string, info fs.FileInfo, fill func(*os.File) error) error {
	target, err := dir.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm())
	if err != nil {
		return err
	}
	if err = errors.Join(fill(target), target.Close()); err != nil {
		_ = dir.Remove(name)
		return err
	}
	_ = dir.Chtimes(name, time.Time{}, info.ModTime()) // some disks keep none
	return nil
}

// copyBytes works on any disk. On Linux it goes by copy_file_range, which makes a reflink where there are any.
func copyBytes(from string, info fs.FileInfo, dir *os.Root, name string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	return writeFile(dir, name, info, func(target *os.File) error {
		_, err := io.Copy(target, source)
		return err
	})
}

package workspace

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"multichat/engine/config"
	"multichat/gitops"
	"multichat/locks"
)

// A SpareCopy is a spare for one session that is about to start. It has no
// record, so Tend removes it as soon as whoever made it lets go of its lock.
type SpareCopy struct {
	Spare
	Key string
}

// Copies makes so many of a repository's spare, which costs less than as many checkouts: nothing is unpacked.
// It makes none if there is no spare, or anything goes wrong. The caller calls done once its sessions have started.
func (s Spares) Copies(ctx context.Context, repository string, count int) (copies []SpareCopy, done func()) {
	var held []locks.Release
	var made []SpareCopy
	done = func() {
		for i, c := range made {
			_ = os.RemoveAll(s.folder(c.Key)) // else Tend does
			held[i]()
		}
	}
	key := repositoryKey(repository)
	if count < 1 || s.Mode == config.SparesOff || !s.read(key).Ready() {
		return nil, done
	}
	spare, release, ok := s.hold(key)
	if !ok {
		return nil, done
	}
	defer release()
	for i := 1; i <= count && spare.Ready(); i++ {
		own := fmt.Sprintf("%s-%d", key, i)
		if _, release, ok := s.hold(own); ok {
			made, held = append(made, SpareCopy{spare, own}), append(held, release)
		}
	}
	if len(made) == 0 || s.fill(ctx, spare, made) != nil {
		return nil, done
	}
	return made, done
}

func (s Spares) fill(ctx context.Context, spare Spare, copies []SpareCopy) error {
	from := s.loose(spare)
	var targets []gitops.Loose
	for _, c := range copies {
		to := s.looseIn(c.Key, spare)
		if err := errors.Join(os.RemoveAll(s.folder(c.Key)), os.MkdirAll(s.folder(c.Key), 0o700), os.Mkdir(to.Files, 0o777)); err != nil {
			return err
		} else if !sameMode(from.Files, to.Files) {
			return errors.New("it was made under another umask")
		}
		targets = append(targets, to)
	}
	copying, wanted := errgroup.WithContext(ctx)
	copying.SetLimit(copiers)
	var descend func(folder string) error
	descend = func(folder string) error {
		folders, err := copyLevel(wanted, from, targets, folder)
		for _, inner := range folders {
			if err == nil && !copying.TryGo(func() error { return descend(inner) }) {
				err = descend(inner)
			}
		}
		return err
	}
	copying.Go(func() error { return descend(".") })
	if err := copying.Wait(); err != nil {
		return err
	}
	for _, to := range targets {
		copying.Go(func() error { return to.TakeIndex(from, spare.Commit) })
	}
	// Only now, since the copies' indexes vouch for whatever was copied.
	touched, err := from.Touched(ctx)
	if touched {
		err = errors.New("someone has written in it")
	}
	return errors.Join(copying.Wait(), err)
}

// copyLevel copies what one folder holds, and gives the folders in it, which it leaves empty.
func copyLevel(ctx context.Context, from gitops.Loose, targets []gitops.Loose, folder string) (folders []string, _ error) {
	entries, err := os.ReadDir(filepath.Join(from.Files, folder))
	if err != nil {
		return nil, err
	}
	dirs := make([]*os.Root, len(targets))
	for i, to := range targets {
		if dirs[i], err = os.OpenRoot(filepath.Join(to.Files, folder)); err != nil {
			return nil, err
		}
		defer dirs[i].Close()
	}
	var content bytes.Buffer
	for _, entry := range entries {
		path := filepath.Join(from.Files, folder, entry.Name())
		info, err := entry.Info()
		if err == nil && info.Mode().IsRegular() && info.Size() <= smallFile {
			err = copySmall(path, info, dirs, &content)
		} else {
			for i := 0; err == nil && i < len(dirs); i++ {
				err = copyEntry(path, info, dirs[i])
			}
		}
		if err := errors.Join(err, ctx.Err()); err != nil {
			return nil, err
		} else if entry.IsDir() {
			folders = append(folders, filepath.Join(folder, entry.Name()))
		}
	}
	return folders, nil
}

// smallFile is the size up to which a copy costs more in system calls than in bytes.
const smallFile = 256 << 10

// copySmall reads a file once for all of its copies. O_NONBLOCK means nothing for a file, and saves Go four calls.
func copySmall(from string, info fs.FileInfo, dirs []*os.Root, content *bytes.Buffer) error {
	source, err := os.OpenFile(from, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return err
	}
	content.Reset()
	content.Grow(int(info.Size()) + bytes.MinRead)
	_, err = content.ReadFrom(source)
	for i := 0; err == nil && i < len(dirs); i++ {
		var target *os.File
		if target, err = dirs[i].OpenFile(info.Name(), os.O_WRONLY|os.O_CREATE|os.O_EXCL|syscall.O_NONBLOCK, info.Mode().Perm()); err == nil {
			_, err = target.Write(content.Bytes())
			err = errors.Join(err, target.Close(), os.Chtimes(target.Name(), time.Time{}, info.ModTime()))
		}
	}
	return errors.Join(err, source.Close())
}

func copyEntry(from string, info fs.FileInfo, dir *os.Root) error {
	switch {
	case info.IsDir():
		return dir.Mkdir(info.Name(), 0o777)
	case info.Mode()&fs.ModeSymlink == 0:
		return copyFile(from, info, dir, info.Name())
	case runtime.GOOS == "windows": // where a link is a file's or a folder's, by a target that may not be there yet
		return errors.New("its links are left to Git")
	}
	target, err := os.Readlink(from)
	if err != nil {
		return err
	}
	return dir.Symlink(target, info.Name())
}

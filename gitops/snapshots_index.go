package gitops

import (
	"bufio"
	"context"
	"os"
	"path/filepath"
	"time"
)

// freshIndex is the folder with the index to go by. Git reads every file that is from the index's own second,
// which after a checkout may be all of them. So until the worktree's first index changes, a refreshed copy stands in.
func (s *Snapshots) freshIndex(ctx context.Context) string {
	own, dir := filepath.Join(s.location.AdminDir, "index"), filepath.Join(s.store.folder, "refreshed")
	now := StampOf(own)
	if s.first == 0 {
		s.first = now
	}
	if now != s.first {
		if s.refreshed {
			s.refreshed = false
			_ = os.RemoveAll(dir) // or it goes with the folder
		}
		return s.location.AdminDir
	}
	const worthwhile = 64 << 10 // some 700 files
	if info, err := os.Stat(own); !s.refreshed && err == nil && info.Size() > worthwhile && time.Now().Unix() > info.ModTime().Unix() {
		err := os.MkdirAll(dir, 0o700)
		var draft Scratch
		if err == nil {
			draft, err = s.git.Draft(s.location.AdminDir, dir)
		}
		if s.refreshed = err == nil && draft.Refresh(ctx) == nil; !s.refreshed {
			s.first = ^now // it is not tried again
		}
	}
	if s.refreshed {
		return dir
	}
	return s.location.AdminDir
}

// followIndex lists the hidden files again, if the worktree's index has changed.
func (s *Snapshots) followIndex(ctx context.Context) error {
	now := StampOf(filepath.Join(s.location.AdminDir, "index"))
	if now == s.index {
		return nil
	}
	var marked []IndexEntry // the others are not kept, since a session's memory counts
	err := s.git.read(ctx, func(out *bufio.Reader) error {
		for {
			line, err := out.ReadSlice(0)
			if err != nil {
				return ignoreEOF(err)
			}
			if tag := line[0]; tag == 'h' || tag == 's' || tag == 'S' {
				marked = append(marked, IndexEntry{Path: string(line[2 : len(line)-1]), assumed: tag != 'S', skipped: tag != 'h'})
			}
		}
	}, "ls-files", "-z", "-v")
	if err == nil {
		s.index, s.hidden, s.started = now, s.git.hidden(ctx, marked), false
	}
	return err
}

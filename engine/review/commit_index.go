package review

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"multichat/engine/fault"
	"multichat/engine/proc"
	"multichat/engine/review/advance"
	"multichat/engine/session"
	"multichat/engine/state"
	"multichat/gitops"
)

// indexLock has one key for all commits, since they take turns.
func indexLock(record session.Record) advance.IndexLock {
	return advance.IndexLock{AdminDir: record.Workspace.AdminDir, Key: "multichat commit"}
}

// adopt makes a draft the index.
func adopt(record session.Record, draft gitops.Scratch) error {
	lock := indexLock(record)
	if err := lock.Take(draftFolder(record)); err != nil {
		return err
	}
	return errors.Join(state.Rename(draft.IndexFile(), filepath.Join(lock.AdminDir, "index")), lock.Release())
}

// An attempt is a git commit, on record for as long as its draft is there.
type attempt struct {
	proc.Group
	Index string `json:"index"` // the sum of the entries that the draft began with
}

func attemptFile(record session.Record) string {
	return filepath.Join(draftFolder(record), "group.json")
}

func sumOf(index []gitops.IndexEntry) string {
	sum := sha256.New()
	for _, entry := range index {
		_, _ = fmt.Fprintln(sum, entry) // a hash takes all
	}
	return fmt.Sprintf("%x", sum.Sum(nil))
}

// settleKilledCommit needs the session's commitTurn.
func settleKilledCommit(ctx context.Context, record session.Record) error {
	var killed attempt
	if state.Read(attemptFile(record), &killed) != nil {
		return indexLock(record).Release()
	}
	// Its Git reads the draft again after a hook. With that gone, it would commit no files at all.
	if err := proc.Stop(killed.Members, time.Second); err != nil {
		return fault.Busy("CHECKOUT_BUSY", "an earlier commit is still at work in %s: %w", record.Facts().Name(), err).Next("End those processes, then try again.")
	}
	// With the index as it was before that commit, the next plain git commit would take it all back.
	if draft := record.Workspace.Git().LeftDraft(draftFolder(record)); killed.lacksOnlyIndex(ctx, record, draft) {
		_ = adopt(record, draft) // the next draft names a lock that is in the way, and a commit mends the rest
	}
	return indexLock(record).Release()
}

// lacksOnlyIndex reports whether the commit was made, and nothing has been staged or committed since. It is false in doubt.
func (a attempt) lacksOnlyIndex(ctx context.Context, record session.Record, draft gitops.Scratch) bool {
	git := record.Workspace.Git()
	index, unread := git.Index(ctx)
	if unread != nil || sumOf(index) != a.Index || !state.Exists(draft.IndexFile()) {
		return false
	}
	committed, _ := git.Tree(ctx, "HEAD")
	drafted, err := draft.WriteTree(ctx)
	return err == nil && drafted == committed
}

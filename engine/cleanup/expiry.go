package cleanup

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"multichat/engine/state"
	"multichat/gitops"
)

// deadline is when the time that was promised for an entry is up, if that is known.
func (c *Cleaner) deadline(e *entry) (time.Time, bool) {
	if e.Days == nil {
		return time.Time{}, false
	}
	since := e.Removed
	if e.Found.After(since) {
		since = e.Found
	}
	return c.home.CountFrom(since).Add(e.Days.Duration()), true
}

func (c *Cleaner) isOverdue(e *entry) bool {
	deadline, known := c.deadline(e)
	return known && !time.Now().Before(deadline)
}

// wasAsked reports whether the user discarded it. Nothing else takes what is not SAFE.
func (e *entry) wasAsked() bool { return e.Asked || finding{code: e.Code}.verdict() != Safe }

// outOfReach is why the entry cannot be restored, as far as that shows without Git.
func (e *entry) outOfReach() error {
	switch {
	case (e.Admin || e.Tip != "") && !e.isIn(e.Workspace.Repository):
		return fmt.Errorf("its repository is no longer at %s", e.Workspace.Repository)
	case e.Files && !state.Exists(e.files()):
		return fmt.Errorf("%s is gone", e.files())
	}
	return nil
}

// noteFound gives an entry its time again if that ran out while it could not be restored.
func (c *Cleaner) noteFound(e *entry) {
	if c.isOverdue(e) {
		e.Found = time.Now()
	}
	e.Stranded, e.Problem, e.Tried = false, "", time.Time{}
}

// isOutdated reports whether update has anything to do. It runs no git.
func (c *Cleaner) isOutdated(e *entry) bool {
	switch isStranded := e.outOfReach() != nil; {
	case e.Phase != trashed && e.Phase != thinning:
		return false
	case e.moved || isStranded != e.Stranded:
		return true
	case e.Days == nil && c.canPromise():
		return true
	case isStranded || e.wasAsked() || !hasPassed(e.Tried, maxPause):
		return false
	}
	deadline, _ := c.deadline(e)
	return e.Checked.IsZero() || e.Checked.Before(deadline) && c.isOverdue(e)
}

func (c *Cleaner) canPromise() bool {
	_, known := c.sessions.Settings.TrashPromise()
	return known
}

// update brings what an entry says of its future up to date, and deletes nothing.
func (c *Cleaner) update(ctx context.Context, e *entry) error {
	if !c.isOutdated(e) {
		return nil
	}
	if days, known := c.sessions.Settings.TrashPromise(); e.Days == nil && known {
		e.Days = &days
	}
	if e.outOfReach() != nil {
		e.Stranded = true
	} else if e.Stranded {
		c.noteFound(e)
	}
	if err := c.save(e); err != nil || e.Stranded || e.wasAsked() {
		return err
	}
	_, err := c.appraise(ctx, e)
	return err
}

// isDueToExpire is false again once all that can expire has.
func (c *Cleaner) isDueToExpire(e *entry) bool { return !e.Stays && !e.Stranded && c.isOverdue(e) }

// tend does all that is due on an entry.
func (c *Cleaner) tend(ctx context.Context, e *entry) error {
	if e.Phase == purging {
		return c.purge(ctx, e)
	}
	err := c.update(ctx, e)
	if e.Phase == thinning && !e.Stranded {
		err = errors.Join(err, c.thin(ctx, e))
	}
	if err != nil || !c.isDueToExpire(e) {
		return err
	}
	return c.expire(ctx, e)
}

// expire deletes an entry whose time is up, or only its build output if the rest
// would be lost unasked. What had another copy when it went in may have none by now.
func (c *Cleaner) expire(ctx context.Context, e *entry) error {
	if err := e.checkObjects(ctx); err != nil {
		return err
	}
	if e.wasAsked() {
		return c.purge(ctx, e)
	}
	output, err := c.appraise(ctx, e)
	switch {
	case err != nil:
		return err
	case len(e.OnlyCopies) == 0:
		return c.purge(ctx, e)
	}
	if len(output) > 0 {
		e.Shed = true
		if err := c.save(e); err != nil {
			return err
		}
	}
	for _, name := range output {
		err = errors.Join(err, state.Erase(filepath.Join(e.files(), name)))
	}
	if e.Size = e.measure(ctx); err != nil || ctx.Err() != nil {
		return errors.Join(err, context.Cause(ctx))
	}
	e.Stays = true
	return c.enter(e, trashed)
}

// checkObjects fails if the repository has lost something that a restore needs.
func (e *entry) checkObjects(ctx context.Context) error {
	spares, err := e.spares()
	if err != nil || !e.Admin && e.Tip == "" {
		return err
	}
	needed := []string{string(e.Head), string(e.Tip)}
	for _, s := range spares {
		needed = append(needed, string(s.Blob))
	}
	kinds, err := e.repository().Kinds(ctx, needed)
	for _, name := range needed {
		if err == nil && name != "" && kinds[gitops.SHA(name)] == "" {
			return fmt.Errorf("it cannot be restored, as its repository has lost the object %s", name)
		}
	}
	return err
}

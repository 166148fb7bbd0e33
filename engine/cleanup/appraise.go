package cleanup

import (
	"context"
	"time"

	"multichat/engine/session"
	"multichat/gitops"
)

// appraise records what only this entry has, and returns its build output. An
// entry that was once said to stay does, even if copies have been made since.
func (c *Cleaner) appraise(ctx context.Context, e *entry) (output []string, err error) {
	_ = e.Workspace.FollowKeys(ctx, e.admin(), e.files()) // Git fails if it needs one that is missing
	s := survey{w: e.Workspace, root: e.files(), adminDir: e.admin()}
	if err := s.run(ctx); err != nil {
		return nil, err
	}
	modules, err := storedModules(e.admin())
	if err != nil {
		return nil, err
	}
	for _, m := range modules {
		if work, err := m.ownWork(ctx, e.Workspace, e.admin()); err != nil {
			return nil, err
		} else if work != "" {
			s.only = append(s.only, m.name+"/")
		}
	}
	for _, name := range e.Workspace.OwnKeys(e.admin()) { // without it, nobody could read what was merged
		s.only = append(s.only, ".git/git-crypt/keys/"+name)
	}
	refs, err := c.onlyRefs(ctx, e)
	if err != nil {
		return nil, err
	}
	for _, ref := range refs {
		s.only = append(s.only, string(ref))
	}
	if len(s.only) > 0 {
		e.OnlyCopies = s.only
	}
	e.Checked, e.Problem, e.Tried = time.Now(), "", time.Time{}
	return s.output, c.save(e)
}

// onlyRefs names the rescue refs whose commits are nowhere else.
func (c *Cleaner) onlyRefs(ctx context.Context, e *entry) ([]gitops.Ref, error) {
	record, err := c.sessions.Read(e.Session)
	if err != nil {
		return nil, err
	}
	record.Workspace = e.Workspace
	isHeld := func(commit gitops.SHA) (bool, error) { return isElsewhere(ctx, record, commit) }
	refs, err := e.rescue().Abandoned(ctx, e.admin(), e.Workspace.Base.SHA, e.Head, isHeld)
	if err != nil {
		return nil, err
	}
	if left, err := isLeftBehind(ctx, record, e.admin(), e.Tip, e.Head); err != nil {
		return nil, err
	} else if left {
		refs = append(refs, gitops.Ref(e.rescue().Prefix()+"branch"))
	}
	held, err := isHeld(e.Head)
	if !held {
		refs = append(refs, gitops.Ref(e.rescue().Prefix()+"head"))
	}
	return refs, err
}

// isElsewhere reports whether a ref that cleanup never deletes has a commit of a
// removed worktree, or has taken its work in.
func isElsewhere(ctx context.Context, record session.Record, commit gitops.SHA) (bool, error) {
	f := facts{Record: record, head: commit}
	f.Workspace.Path, f.Workspace.Branch = f.Workspace.Repository, f.Workspace.FirstBranch // one that it went on to stays
	if holder, err := f.holder(ctx, commit); holder != "" || err != nil {
		return err == nil, err
	}
	err := f.lookAtCommits(ctx)
	return err == nil && f.proof != nil, err
}

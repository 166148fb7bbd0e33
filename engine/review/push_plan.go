package review

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"multichat/engine/fault"
	"multichat/engine/plain"
	"multichat/engine/session"
	"multichat/engine/state"
	"multichat/gitops"
)

// PushPlan is what a push would send, and where. Making one uses no network.
type PushPlan struct {
	Session     session.ID    `json:"session"`
	Branch      gitops.Branch `json:"branch"`
	Commit      gitops.SHA    `json:"commit"`
	Remote      string        `json:"remote"`
	URL         string        `json:"url"`
	Base        gitops.Branch `json:"base"`        // the canonical branch, as its remote calls it
	Uncommitted []string      `json:"uncommitted"` // which a push leaves behind
	Notes       []string      `json:"notes"`
}

// Warnings say what else goes, and what does not.
func (p PushPlan) Warnings() []string {
	if len(p.Uncommitted) == 0 {
		return p.Notes
	}
	return append(slices.Clip(p.Notes), "Uncommitted, and so not pushed:"+plain.Listed(p.Uncommitted))
}

// An outgoing is a push that nothing speaks against.
type outgoing struct {
	work
	plan    PushPlan
	remote  gitops.Remote
	url     string
	remotes gitops.Remotes
	theirs  []gitops.SHA // the commits that its work was done on
}

// PlanPush refuses all that Push would before it reaches the remote. With no remote named, it takes the one that Git would.
func (r *Reviewer) PlanPush(ctx context.Context, id session.ID, remote gitops.Remote) (PushPlan, error) {
	o, err := r.outgoing(ctx, id, remote)
	return o.plan, err
}

func (r *Reviewer) outgoing(ctx context.Context, id session.ID, remote gitops.Remote) (o outgoing, err error) {
	if o.Record, o.head, err = r.worktrees.OnBranch(ctx, id, "push"); err != nil {
		return o, err
	}
	w, git := o.Workspace, o.Workspace.Git()
	if o.remotes, err = git.Remotes(ctx); err != nil {
		return o, err
	}
	if o.remote, err = o.chooseRemote(remote); err != nil {
		return o, err
	}
	o.url = git.URL(ctx, o.remote, true)
	o.plan = PushPlan{
		Session: id, Branch: w.Branch, Commit: o.head, Remote: plain.Mask(string(o.remote)), URL: plain.Mask(o.url),
		Uncommitted: []string{}, Notes: []string{},
	}
	if _, o.plan.Base = o.remotes.Upstream(w.CanonicalRef); o.plan.Base == "" {
		if branch, local := w.CanonicalRef.Branch(); local {
			o.plan.Base = branch
		}
	}
	changed, err := r.worktrees.Uncommitted(ctx, o.Record)
	if o.plan.Uncommitted = append(o.plan.Uncommitted, changed...); err != nil {
		return o, err
	}
	for _, step := range []func(context.Context) error{o.refuseMainLine, o.findGround, o.refuseNothing, o.refuseExposure, o.notePins} {
		if err := step(ctx); err != nil {
			return o, err
		}
	}
	return o, nil
}

func (o *outgoing) chooseRemote(named gitops.Remote) (gitops.Remote, error) {
	canonical, _ := o.remotes.Upstream(o.Workspace.CanonicalRef)
	remote := cmp.Or(named, o.remotes.ForPush(o.Workspace.Branch), canonical)
	switch {
	case remote != "" && (named == "" || slices.Contains(o.remotes.Names, named)):
		return remote, nil
	case len(o.remotes.Names) == 0:
		return "", fault.Refused("NO_REMOTE", "the repository of %s has no remote to push to", o.Facts().Name()).Next("Add one with git remote add origin URL, then push again.")
	case named != "":
		return "", fault.Invalid("NO_REMOTE", "the repository has no remote called %q", plain.Mask(string(named))).Next("It has: %s.", plain.Join(o.remotes.Names))
	}
	return "", fault.Refused("NO_REMOTE", "nothing says which of the repository's remotes to push to: %s", plain.Join(o.remotes.Names)).
		Next("Pass --remote NAME, or choose for good with git config remote.pushDefault NAME.")
}

// refuseMainLine goes by the remote's names, which need not be the local ones.
func (o *outgoing) refuseMainLine(ctx context.Context) error {
	w := o.Workspace
	usual, err := w.Git().Aim(ctx, o.remote.Tracking("HEAD"))
	if err != nil {
		return err
	}
	role := "the canonical branch"
	if !w.IsCanonical(w.Branch) && !w.Branch.Ref().IsAlike(o.plan.Base.Ref()) {
		if role = "the default branch"; !usual.IsAlike(o.remote.Tracking(w.Branch)) {
			return nil
		}
	}
	return fault.Refused("PUSH_TO_CANONICAL", "cannot push %s: on %s, %s is %s", o.Facts().Name(), o.plan.Remote, w.Branch, role).
		Next("Nothing was pushed. Give its work another branch with git switch -c NAME in the session, then push again.")
}

// findGround also says if commits of the user's own would go along.
func (o *outgoing) findGround(ctx context.Context) error {
	w, git := o.Workspace, o.Workspace.Git()
	var tips [2]gitops.SHA
	remote, _ := o.remotes.Upstream(w.CanonicalRef)
	published := cmp.Or(remote, o.remote).Tracking(o.plan.Base)
	for i, ref := range []gitops.Ref{w.CanonicalRef, published} {
		if ref == "" {
			continue
		}
		tip, err := gitops.OrNone(git.Exact(ctx, ref))
		if tips[i] = tip; err != nil {
			return err
		}
		if tip != "" {
			o.theirs = append(o.theirs, tip)
		}
	}
	if len(o.theirs) == 0 {
		o.theirs = []gitops.SHA{w.Base.SHA}
	}
	if len(o.theirs) < len(tips) {
		return nil
	}
	fork, err := git.MergeBase(ctx, o.head, tips[0])
	if fork == "" {
		return err
	}
	along, err := git.CountCommits(ctx, fork, tips[1])
	if along > 0 {
		o.plan.Notes = append(o.plan.Notes, fmt.Sprintf("It also carries %s of %s that %s lacks.", plain.Count(along, "commit"), w.CanonicalRef.Short(), published.Short()))
	}
	return err
}

func (o *outgoing) refuseNothing(context.Context) error {
	if o.head != o.Workspace.Base.SHA {
		return nil
	}
	refusal := fault.Refused("NOTHING_TO_PUSH", "%s has no commits of its own", o.Facts().Name())
	if n := len(o.plan.Uncommitted); n > 0 {
		return refusal.Next("Commit its %s with multichat commit %s, then push again.", plain.Count(n, "uncommitted file"), o.ID)
	}
	return refusal.Next("Push it once it has committed something.")
}

// refuseExposure looks at every commit, since a push publishes the earlier versions of a file too.
func (o *outgoing) refuseExposure(ctx context.Context) error {
	git := o.Workspace.Git()
	if !git.UsesCrypt(ctx, o.Workspace.AdminDir) {
		return nil
	}
	written, err := git.WrittenWithMerges(ctx, o.head, o.theirs...)
	if err != nil {
		return err
	}
	exposed, err := git.InTheClear(ctx, written)
	if err != nil || len(exposed) == 0 {
		return err
	}
	fork, _ := git.MergeBase(ctx, o.head, o.theirs[0]) // it only serves the hint
	return fault.Refused("CRYPT_CLEAR", "the session committed %s in the clear, though git-crypt should encrypt it", exposed[0].Path).
		Next("Nothing was pushed. With git-crypt unlocked, run git reset --soft %s and git add --renormalize . in the session, and commit. That leaves the clear version behind.",
			cmp.Or(fork, o.Workspace.Base.SHA).Short())
}

// notePins names the submodules' commits that whoever fetches the branch could not get.
func (o *outgoing) notePins(ctx context.Context) error {
	w := o.Workspace
	if !state.Exists(filepath.Join(w.Path, ".gitmodules")) {
		return nil
	}
	pins, err := o.pinsIn(ctx, ".", w.Git(), o.head, []gitops.SHA{w.Base.SHA}, nil)
	for _, p := range pins {
		if !p.isPushed {
			o.plan.Notes = append(o.plan.Notes, fmt.Sprintf("It pins the submodule %s at %s, which no remote has. Others cannot check it out until you push that: %s", p.path, p.commit.Short(),
				plain.Typed("git", "--git-dir", filepath.ToSlash(p.ours), "push", "origin", fmt.Sprintf("%s:%s", p.commit, w.Branch.Ref()))))
		}
	}
	return err
}

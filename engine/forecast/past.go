package forecast

import (
	"context"
	"fmt"
	"slices"

	"multichat/engine/review/intake"
	"multichat/gitops"
)

// past is how the session's commits stand to its targets. No edit changes it.
type past struct {
	of        string // the commits that it is about
	known     bool
	relations []relation // one for each target
	main      int        // the target by which it is compared with other sessions
	committed []string   // the files of its own commits
	merged    bool
	ahead     int // see Forecast.Ahead
}

type relation struct {
	has     bool // the session has the tip
	within  bool // the tip has the session's head
	rewrote bool // the target has taken in or reverted work in a way that Git's own merge does not know of

	twice []string // the files that the target has changed in several commits; nil until it is asked for
}

func (f *Forecaster) asWork(branch gitops.Branch, head gitops.SHA) intake.Work {
	w := f.workspace.On(branch.Ref())
	return intake.Work{Session: f.session, Branch: w.Branch, Base: w.Base.SHA, Head: head}
}

func (f *Forecaster) recall(ctx context.Context, work intake.Work, targets []target) (err error) {
	of := fmt.Sprint(work, targets, f.settings)
	if f.past.of == of && f.past.known {
		return nil
	}
	f.past = past{of: of, relations: make([]relation, len(targets)), ahead: -1}
	p, git := &f.past, f.workspace.Git()
	ground, within := []gitops.SHA{work.Base}, false
	for i, t := range targets {
		fork := t.tip
		if t.tip != work.Head {
			if fork, err = git.MergeBase(ctx, work.Head, t.tip); err != nil {
				return err
			}
		}
		p.relations[i] = relation{has: fork == t.tip, within: fork == work.Head}
		ground, within = append(ground, t.tip), within || fork == work.Head
	}
	if len(targets) > 1 && !targets[1].later { // a local branch may lag far behind its remote one
		if lags, _ := git.IsAncestor(ctx, targets[0].tip, targets[1].tip); lags {
			p.main = 1
		}
	}
	if f.workspace.Worktree && !within && work.Head != work.Base {
		committed, err := git.CommittedFiles(ctx, work.Head, ground...)
		if p.committed = first(sorted(committed), maxFiles); err != nil {
			return err
		}
	}
	if f.workspace.Worktree && targets[0].ref != "" && (work.Head != work.Base || work.Head != targets[0].tip || len(targets) > 1) {
		err = f.survey(ctx, work, targets, ground)
	}
	p.known = err == nil
	return err
}

// survey finds what the targets have taken in, also by a squash or a rebase.
func (f *Forecaster) survey(ctx context.Context, work intake.Work, targets []target, ground []gitops.SHA) error {
	p, git := &f.past, f.workspace.Git()
	made, err := intake.LastMade(ctx, git, work, f.workspace.FirstBranch)
	if err != nil {
		return err
	}
	var taken []gitops.SHA
	var reverted bool
	for i, t := range targets {
		r := &p.relations[i]
		if r.within && made == "" || r.has && !r.within && (made == "" || made == work.Head) {
			continue // it has no work, or the target has none of it
		}
		trials, err := f.openTrials(ctx)
		if err != nil {
			return err
		}
		history, err := intake.Survey(ctx, trials.Git, work, t.tip)
		if err != nil {
			return err
		}
		r.rewrote, reverted, taken = history.HasNews(), reverted || history.Reverted() != "", append(taken, history.Taken()...)
		merged, err := isMerged(ctx, trials.Git, history, made, t.tip, *r)
		if p.merged = p.merged || merged; err != nil {
			return err
		}
	}
	switch p.merged = p.merged && !reverted; {
	case p.merged:
		p.ahead = 0
	case len(taken) > 0:
		p.ahead, err = git.CountCommits(ctx, work.Head, slices.Concat(ground, taken)...)
	}
	return err
}

// isMerged reports whether the session has done work, and tip has all of it. made is its last commit that is no merge.
func isMerged(ctx context.Context, git gitops.Git, history *intake.History, made, tip gitops.SHA, r relation) (bool, error) {
	work := history.Work
	how, err := history.Prove(ctx)
	switch {
	case err != nil, made == "" && work.Head == work.Base, how == "" && (r.within || made == "" || made == work.Head):
		return false, err
	case how != "" && (!r.within || made == work.Head):
		return true, nil
	case how == "": // it may have merged the target since its squash
		merge, err := git.MergeTree(ctx, tip, work.Head)
		if err != nil || !merge.Clean {
			return false, err
		}
		if tree, err := git.Tree(ctx, tip); err != nil || tree != merge.Tree {
			return false, err
		}
	}
	// The head brings nothing. The work was taken in before, or else it was thrown away.
	work.Head = made
	if history, err = intake.Survey(ctx, git, work, tip); err != nil {
		return false, err
	}
	how, err = history.Prove(ctx)
	return how != "", err
}

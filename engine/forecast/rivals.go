package forecast

import (
	"context"
	"path"
	"slices"

	"multichat/gitops"
)

// A Rival is another session's offer.
type Rival struct {
	Work
	Session  string
	Folder   string
	Finished bool
}

// A pair is the merge of two sessions' work.
type pair struct {
	ours, theirs gitops.SHA
	outcome
}

// Compare adds to the latest offer's forecast its conflicts with the rivals. It merges only where both
// have changed a path, and one has changed since. It is not settled while a merge is worth another try.
func (f *Forecaster) Compare(ctx context.Context, rivals []Rival) (_ Forecast, settled bool) {
	own, pairs := f.own, map[string]pair{}
	var failure error
	for _, rival := range rivals {
		if !f.work.mayConflict(rival.Work) {
			continue
		}
		p := f.pairs[rival.Session]
		// Of two that see their target at different commits, one is about to catch up, and will compare then.
		lags := rival.Target != "" && rival.Target == f.work.Target && rival.Tip != f.work.Tip
		if !lags && (p.ours != f.work.Synced || p.theirs != rival.Synced) {
			result, err := f.mergeWith(ctx, rival)
			if err != nil {
				failure = err
				continue
			}
			p = pair{f.work.Synced, rival.Synced, result}
		}
		if pairs[rival.Session] = p; p.stops {
			own.Rivals = append(own.Rivals, Clash{rival.Session, p.conflicts, rival.Version, rival.Finished})
		}
	}
	// A rival empties its folder now and then, and offers its work anew a moment later.
	const patience = 3
	if f.pairs, f.failures = pairs, f.failures+1; failure == nil {
		f.failures = 0
	} else if f.failures >= patience || ctx.Err() != nil {
		own.Unknown = reason(failure)
	}
	return own, failure == nil || ctx.Err() != nil
}

// mayConflict is false only where Git's merge is sure to be clean. Every conflict has a path that both
// have changed, or one under a file or a removed folder of the other's: that is how a folder is renamed.
func (w Work) mayConflict(other Work) bool {
	if w.Commit == "" || other.Commit == "" || w.Repository != other.Repository || w.Place == other.Place || w.Race != "" && w.Race == other.Race {
		return false
	}
	return w.Many || other.Many || slices.ContainsFunc(w.Paths, other.covers) || slices.ContainsFunc(other.Paths, w.covers)
}

func (w Work) covers(file string) bool {
	for ; file != "." && file != "/"; file = path.Dir(file) {
		if has(w.Paths, file) {
			return true
		}
	}
	return w.Many
}

// mergeWith merges the two as each will be once it is in its target, so that neither is blamed for what the target did.
func (f *Forecaster) mergeWith(ctx context.Context, rival Rival) (outcome, error) {
	trials, err := f.openTrials(ctx)
	if err != nil {
		return outcome{}, err
	}
	trials, ours := trials.Reading(rival.Folder), f.work
	result, err := try(ctx, trials, ours.Synced, rival.Synced)
	if err != nil || len(result.conflicts) == 0 {
		return result, err
	}
	if ours.Tip != rival.Tip { // the targets may conflict too
		result.drop(func(file string) bool { return !ours.covers(file) || !rival.covers(file) })
	}
	// Where either conflicts with its target, the file has conflict markers, which are nobody's work.
	isMarked := func(file string) bool { return has(ours.Conflicts, file) || has(rival.Conflicts, file) }
	if slices.ContainsFunc(result.conflicts, isMarked) {
		direct, err := try(ctx, trials, ours.Commit, rival.Commit)
		if err != nil {
			return result, err
		}
		result.drop(func(file string) bool { return isMarked(file) && !has(direct.conflicts, file) })
	}
	result.conflicts = first(result.conflicts, maxConflicts)
	return result, nil
}

func try(ctx context.Context, trials gitops.Trials, ours, theirs gitops.SHA) (outcome, error) {
	merge, err := trials.MergeTree(ctx, ours, theirs)
	if err != nil {
		return outcome{}, err
	}
	conflicts, err := trials.Conflicts(merge)
	return outcome{merge.Tree, !merge.Clean, conflicts}, err
}

func (o *outcome) drop(unwanted func(string) bool) {
	o.conflicts = slices.DeleteFunc(o.conflicts, unwanted)
	o.stops = len(o.conflicts) > 0
}

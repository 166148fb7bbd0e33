package restricted

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"multichat/engine/cleanup"
	"multichat/engine/fault"
	"multichat/engine/plain"
	"multichat/engine/state"
	"multichat/remote/commander"
)

// CodeUnimported is Uninstall's refusal to drop work unasked.
const CodeUnimported fault.Code = "UNIMPORTED_WORK"

// Uninstall turns remote access Off, revokes the account's device, and removes
// the account with all that it has. It also works on an installation that has
// moved or is unfinished. A revocation that fails does not keep the account.
func (r *Remote) Uninstall(ctx context.Context, dropWork bool) ([]commander.Step, error) {
	steps := []commander.Step{}
	release, err := r.begin(ctx)
	if err != nil {
		return steps, err
	}
	defer release()
	rec, err := r.read()
	if err != nil {
		return steps, err
	}
	m, _ := rec.manifest()
	if !dropWork && m.Complete {
		if live := r.published().Views; len(live) > 0 {
			return steps, fault.Busy(CodeUnimported, "the account has %s at work", plain.Count(len(live), "session")).
				Next("End them with multichat remote off and import what you want, or pass --yes to drop their work for good.")
		}
	}
	if _, _, err := r.access().Off(ctx); err != nil && !dropWork {
		return steps, err
	}
	switch {
	case m.Complete:
		if err := rec.adopt(ctx, m.ID); err != nil {
			return steps, err
		}
		if !dropWork {
			if err := r.refuseToDrop(ctx, rec); err != nil {
				return steps, err
			}
		}
		if steps, err = r.access().Revoke(ctx, account{r: r, rec: rec}); len(steps) == 0 {
			return steps, err
		}
	case rec.Active && m.Dir == "" && accountExists(rec.Account):
		steps = append(steps, commander.Step{
			Name: commander.StepRevoke, Account: rec.Account, Outcome: commander.Failed, Detail: "the installation in " + rec.Dir + " is gone, so the server cannot be asked",
		})
	}
	unrevoked := slices.ContainsFunc(steps, func(s commander.Step) bool { return s.Name == commander.StepRevoke && s.Outcome == commander.Failed })
	if ctx.Err() != nil {
		return steps, ctx.Err()
	}
	switch err := r.remove(ctx, rec); {
	case err != nil && unrevoked:
		return steps, fault.From(err).Next("%s Its device is not revoked. %s", fault.From(err).Hint, commander.RevokeByHand)
	case unrevoked:
		return steps, fault.Failed(commander.CodeRevokeFailed, "the account is gone, but the server has not confirmed that its device is revoked").Next(commander.RevokeByHand)
	default:
		return steps, err
	}
}

func (r *Remote) refuseToDrop(ctx context.Context, rec record) error {
	const hint = "See multichat restricted status and import what you want, or pass --yes to drop it for good."
	all, err := r.work(ctx, rec)
	if err != nil {
		return fault.Busy(CodeUnimported, "the account may have work that was not imported: %v", err).Next(hint)
	}
	var kept []string
	for _, w := range all {
		if w.Holds != "" {
			w.Reason = "It has the only copy of " + w.Holds
		}
		if w.Verdict != cleanup.Safe || w.Holds != "" {
			kept = append(kept, fmt.Sprintf("\n  %s  %s: %s. %s.", w.Session, w.Project, plain.Clip(w.Task, 40), w.Reason))
		}
	}
	if len(kept) > 0 {
		return fault.Busy(CodeUnimported, "the account has work that was not imported, in %s:%s",
			plain.Count(len(kept), "session"), strings.Join(kept[:min(len(kept), 20)], "")).Next(hint)
	}
	return nil
}

// remove takes the account away before the ACLs that keep it out, and the
// record last, so that it can be run again.
func (r *Remote) remove(ctx context.Context, rec record) error {
	scratch, err := os.MkdirTemp("", "multichat-install-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	if !isGone(rec.Dir) || rec.ID != "" && accountExists(rec.Account) {
		if err := elevated(ctx, scratch, plan{Manifest: manifest{site: rec.site}, Remove: true}); err != nil {
			return err
		}
	}
	if err := reopen(ctx, rec); err != nil {
		return fault.Failed("RESTRICTED_UNINSTALL_FAILED", "the account is gone, but an ACL still names it: %w", err).Next("Mend that, then uninstall again.")
	}
	return state.Remove(r.path("record.json"))
}

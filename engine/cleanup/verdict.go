package cleanup

import (
	"fmt"
	"strings"

	"multichat/engine/fault"
	"multichat/engine/plain"
	"multichat/engine/session"
	"multichat/gitops"
)

// Verdict says whether a worktree may go.
type Verdict string

const (
	Safe Verdict = "SAFE"
	Keep Verdict = "KEEP"
)

// The codes of verdicts. A lease's is LEASE_ and its state.
const (
	noOwnCommits fault.Code = "NO_OWN_COMMITS"
	integrated   fault.Code = "INTEGRATED"

	recordUnreadable  fault.Code = "RECORD_UNREADABLE"
	noRecord          fault.Code = "NO_RECORD"
	sessionLive       fault.Code = "SESSION_LIVE"
	repositoryMissing fault.Code = "REPOSITORY_MISSING"
	workspaceMissing  fault.Code = "WORKSPACE_MISSING"
	workspaceMismatch fault.Code = "WORKSPACE_MISMATCH"
	notAWorktree      fault.Code = "NOT_A_WORKTREE"
	worktreeLocked    fault.Code = "WORKTREE_LOCKED"
	nestedWorktree    fault.Code = "NESTED_WORKTREE"
	operationUnderWay fault.Code = "OPERATION_IN_PROGRESS"
	foreignState      fault.Code = "FOREIGN_WORKTREE_STATE"
	dirty             fault.Code = "DIRTY"
	submoduleWork     fault.Code = "SUBMODULE_WORK"
	nestedRepository  fault.Code = "NESTED_REPOSITORY"
	inUse             fault.Code = "IN_USE"
	checkFailed       fault.Code = "CHECK_FAILED"
)

// facts are what has been found out about one worktree. A field that has not
// been looked into is zero, and that is never a reason for SAFE: only proof is.
type facts struct {
	session.Record
	failure error // a look that failed

	presence session.Presence
	lease    session.LeaseState

	place     place
	elsewhere string // where Git says it is, if the place is wrong
	lock      string // a lock of the user's
	nested    string // another worktree inside this one

	operation string
	foreign   string // what HEAD is on, if the session cannot follow it there
	head      gitops.SHA
	changed   []string
	modules   []module
	submodule string // one with work of its own, and what work

	commitFacts
	firstTip   gitops.SHA // of the branch that MultiChat made; empty if that is gone
	leftBehind int        // its commits that are nowhere else

	repos []string // those inside it with work of their own, and what work
	users string   // the processes that work there
}

// place is how a folder stands to the repository that registered it.
type place int

const (
	inPlace place = iota
	folderGone
	repositoryGone
	unregistered
	mismatched
	astray // a setting has Git work on other files
)

// A finding is a code, its cause, and what to do about it.
type finding struct {
	code        fault.Code
	cause, next string
}

func (f finding) verdict() Verdict {
	if f.code == noOwnCommits || f.code == integrated {
		return Safe
	}
	return Keep
}

func (f finding) reason() string { return strings.TrimSpace(f.cause + ". " + f.next) }

func found(code fault.Code, next, cause string, args ...any) *finding {
	return &finding{code: code, cause: fmt.Sprintf(cause, args...), next: next}
}

// judge is the verdict on the facts.
func judge(f facts) finding {
	if objection := f.objection(); objection != nil {
		return *objection
	}
	return f.safe()
}

// objection is the first reason to keep the worktree, if the facts so far hold one.
func (f facts) objection() *finding {
	for _, look := range []func() *finding{f.claimed, f.unknown, f.misplaced, f.guarded, f.unfinished, f.unintegrated, f.stranded, f.hosting, f.busy} {
		if objection := look(); objection != nil {
			return objection
		}
	}
	return nil
}

func (f facts) unknown() *finding {
	if f.failure == nil {
		return nil
	}
	return found(checkFailed, "Mend that, then run multichat cleanup again.", "It could not be checked: %v", f.failure)
}

func (f facts) claimed() *finding {
	const seeLeases = "See multichat lease list, and close the lease once its work is over."
	switch code := fault.Code("LEASE_" + f.lease); {
	case f.presence.Owned:
		return found(sessionLive, fmt.Sprintf("End it first: multichat close %s.", f.presence.Slot), "Its session is live in %s", f.presence.Slot)
	case f.lease == session.LeaseActive:
		return found(code, seeLeases, "A lease protects it")
	case f.lease == session.LeaseStale:
		return found(code, seeLeases, "A lease on it has run out, but its executor may still be at work")
	case f.lease == session.LeaseMismatch:
		return found(code, seeLeases, "A lease on it does not match the session")
	case f.lease != session.LeaseNone && f.lease != "":
		return found(code, seeLeases, "A lease on it cannot be read")
	case f.presence.Slot != 0 || f.Phase != session.Finished:
		return found(sessionLive, "Try again once multichat status no longer shows it.", "Its session has not finished ending")
	}
	return nil
}

func (f facts) misplaced() *finding {
	w := f.Workspace
	const byHand = "what you need, move or delete the folder yourself, then multichat discard it."
	switch f.place {
	case folderGone:
		return found(workspaceMissing, "Put it back, or take it off this list with multichat discard.", "Its folder is gone")
	case repositoryGone:
		return found(repositoryMissing, "Put the repository back, or run git worktree repair where it is now. If it is gone for good, take "+byHand, "Its repository is no longer at %s", w.Repository)
	case unregistered:
		return found(notAWorktree, "Try git worktree repair. Otherwise take "+byHand, "Git no longer knows the folder as a worktree")
	case mismatched:
		return found(workspaceMismatch, "Take "+byHand, "It is no longer the worktree that MultiChat made: Git leads to %s", f.elsewhere)
	case astray:
		return found(workspaceMismatch, fmt.Sprintf("multichat session --resume %s mends that.", f.ID), "The repository's settings have Git there work on %s", f.elsewhere)
	}
	return nil
}

func (f facts) guarded() *finding {
	switch {
	case f.lock != "":
		return found(worktreeLocked, "Lift that with git worktree unlock.", "It is locked (%s)", f.lock)
	case f.nested != "":
		return found(nestedWorktree, "Move or remove that one first, with git worktree.", "Another worktree lies inside it, at %s", f.nested)
	}
	return nil
}

func (f facts) unfinished() *finding {
	switch {
	case f.operation != "":
		return found(operationUnderWay, "Resume the session to finish or abort it, or discard the session.", "A git %s is under way", f.operation)
	case f.foreign != "":
		return found(foreignState, "Give its work a branch with git switch -c NAME in the session, or discard the session.", "It is on %s", f.foreign)
	case len(f.changed) > 0:
		return found(dirty, "Commit that with multichat commit, or discard the session.", "It has %s: %s", plain.Count(len(f.changed), "uncommitted file"), some(f.changed, 5))
	case f.submodule != "":
		return found(submoduleWork, "Push or drop that, or discard the session. A commit that its branch pins comes along with multichat merge.", "The submodule %s of its own", f.submodule)
	}
	return nil
}

func (f facts) hosting() *finding {
	if len(f.repos) == 0 {
		return nil
	}
	return found(nestedRepository, "Push or move that, or discard the session.", "A repository inside it has work of its own: %s", some(f.repos, 5))
}

func (f facts) busy() *finding {
	if f.users == "" {
		return nil
	}
	return found(inUse, "Leave the folder, or end the program.", "It is the working folder of %s", f.users)
}

// some lists the first few names.
func some(names []string, limit int) string {
	if len(names) > limit {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:limit], ", "), len(names)-limit)
	}
	return strings.Join(names, ", ")
}

// refusal is the finding as the answer to a request.
func (f finding) refusal(verb string, record session.Record) error {
	kind := fault.Refused
	if f.code == sessionLive || f.code == inUse || strings.HasPrefix(string(f.code), "LEASE_") {
		kind = fault.Busy
	} else if f.code == checkFailed {
		kind = fault.Failed
	}
	return kind(f.code, "cannot %s %s. %s", verb, record.Facts().Name(), f.cause).Next("%s Nothing was changed.", f.next)
}

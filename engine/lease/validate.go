package lease

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"multichat/engine/fault"
	"multichat/engine/session"
	"multichat/engine/state"
	"multichat/engine/workspace"
	"multichat/gitops"
)

// Expectations are what a caller believes of a session.
type Expectations struct {
	Workspace    string
	BaseSHA      string // whole, or at least its first 7 digits
	RequireLease bool
	StrictBase   bool // a base ref that has moved on is a failure
}

// Finding is one thing that is not as it should be.
type Finding struct {
	Code    fault.Code `json:"code"`
	Message string     `json:"message"`
}

// Report is the outcome of a validation.
type Report struct {
	OK        bool               `json:"ok"`
	Session   session.ID         `json:"session"`
	Workspace string             `json:"workspace"`
	Branch    gitops.Branch      `json:"branch"`
	BaseSHA   gitops.SHA         `json:"baseSha"`
	Lease     session.LeaseState `json:"lease"`
	Failures  []Finding          `json:"failures"`
	Warnings  []Finding          `json:"warnings"`
}

func (r *Report) fail(code fault.Code, format string, args ...any) {
	r.Failures = append(r.Failures, Finding{code, fmt.Sprintf(format, args...)})
}

func (r *Report) warn(code fault.Code, format string, args ...any) {
	r.Warnings = append(r.Warnings, Finding{code, fmt.Sprintf(format, args...)})
}

// Validate checks that a session is still what it was started as, and what the
// caller expects. It changes nothing, and reports every failure that it can see.
func (s *Store) Validate(ctx context.Context, id session.ID, expect Expectations) (Report, error) {
	expect.BaseSHA = strings.ToLower(strings.TrimSpace(expect.BaseSHA))
	if sha := expect.BaseSHA; sha != "" && (len(sha) < 7 || len(sha) > 64 || strings.Trim(sha, "0123456789abcdef") != "") {
		return Report{}, fault.Invalid("BASE_SHA_INVALID", "%q is not a commit's SHA", sha).Next("Pass 7 to 64 hex digits, as git rev-parse prints them.")
	}
	report := Report{Session: id, Lease: s.StateOf(id), Failures: []Finding{}, Warnings: []Finding{}}
	if record, err := s.sessions.Read(id); err != nil {
		report.fail("RECORD_UNREADABLE", "%v", err)
	} else {
		report.checkWorkspace(ctx, record.Workspace, expect)
	}
	s.checkLeases(&report, expect)
	report.OK = len(report.Failures) == 0
	return report, context.Cause(ctx)
}

func (r *Report) checkWorkspace(ctx context.Context, w workspace.Workspace, expect Expectations) {
	r.Workspace, r.Branch, r.BaseSHA = w.Path, w.FirstBranch, w.Base.SHA
	if expect.Workspace != "" && !sameFolder(state.TypedPath(expect.Workspace), w.Path) {
		r.fail("WORKSPACE_MISMATCH", "the workspace is %s, not %s", w.Path, expect.Workspace)
	}
	switch {
	case expect.BaseSHA != "" && w.Base.SHA == "":
		r.fail("BASE_MISMATCH", "the session has no base, and %s was expected", expect.BaseSHA)
	case !strings.HasPrefix(string(w.Base.SHA), expect.BaseSHA):
		r.fail("BASE_MISMATCH", "the base is %s, not %s", w.Base.SHA, expect.BaseSHA)
	}
	if info, err := os.Stat(w.Path); err != nil || !info.IsDir() {
		r.fail("WORKSPACE_MISSING", "there is no folder at %s", w.Path)
		return
	}
	git := w.Git()
	if w.Base.SHA != "" && r.checkIdentity(ctx, git, w) {
		r.checkHead(ctx, git, w)
		r.checkBaseRef(ctx, git, w.Base, expect.StrictBase)
	}
}

func (r *Report) checkIdentity(ctx context.Context, git gitops.Git, w workspace.Workspace) bool {
	at, err := git.Locate(ctx)
	switch {
	case errors.Is(err, gitops.ErrNoGit):
		r.fail("GIT_FAILED", "%v", err)
	case err != nil:
		r.fail("WORKTREE_MISMATCH", "%s is no longer in a repository: %v", w.Path, err)
	case !sameFolder(at.CommonDir, w.Repository):
		r.fail("WORKTREE_MISMATCH", "%s belongs to the repository %s, not %s", w.Path, at.CommonDir, w.Repository)
	case w.Worktree && (!sameFolder(at.Top, w.Path) || !sameFolder(at.AdminDir, w.AdminDir)):
		r.fail("WORKTREE_MISMATCH", "%s is not the worktree that was made for this session", w.Path)
	default:
		return true
	}
	return false
}

func (r *Report) checkHead(ctx context.Context, git gitops.Git, w workspace.Workspace) {
	head, err := git.Resolve(ctx, "HEAD")
	if err != nil {
		r.fail("GIT_FAILED", "HEAD: %v", err)
		return
	}
	switch {
	case !w.Worktree || head.Ref == w.FirstBranch.Ref():
	case head.Ref == "":
		r.fail("BRANCH_MISMATCH", "HEAD is detached at %s, not on %s", head.SHA.Short(), w.FirstBranch)
	default:
		r.fail("BRANCH_MISMATCH", "%s is checked out, not %s", head.Ref.Short(), w.FirstBranch)
	}
	if descends, err := git.IsAncestor(ctx, w.Base.SHA, head.SHA); err != nil {
		r.fail("GIT_FAILED", "%v", err)
	} else if !descends {
		r.fail("BASE_NOT_ANCESTOR", "the base %s is not in the history of HEAD, %s", w.Base.SHA.Short(), head.SHA.Short())
	}
}

func (r *Report) checkBaseRef(ctx context.Context, git gitops.Git, base workspace.Base, strict bool) {
	if base.Ref == "" {
		return
	}
	note := r.warn
	if strict {
		note = r.fail
	}
	switch tip, err := git.Commit(ctx, string(base.Ref)); {
	case errors.Is(err, gitops.ErrUnknownRevision):
		note("BASE_REF_MISSING", "%s no longer exists", base.Ref.Short())
	case err != nil:
		r.fail("GIT_FAILED", "%v", err)
	case tip != base.SHA:
		note("BASE_MOVED", "%s has moved from %s to %s", base.Ref.Short(), base.SHA.Short(), tip.Short())
	}
}

func (s *Store) checkLeases(r *Report, expect Expectations) {
	leases, err := s.Of(r.Session)
	if err != nil {
		r.fail(stateCode(session.LeaseUnknown), "%v", err)
		return
	}
	for _, lease := range slices.DeleteFunc(slices.Clone(leases), func(l Lease) bool { return l.State == session.LeaseActive }) {
		r.fail(stateCode(lease.State), "%s", lease.Trouble())
	}
	if len(leases) > 0 {
		return
	}
	if expect.RequireLease {
		r.fail("LEASE_REQUIRED", "the session has no lease")
	}
	if presence, err := s.sessions.Presence(r.Session); err == nil && !presence.Owned {
		r.warn("SESSION_FINISHED", "the session has ended and has no lease, so cleanup may take its worktree")
	}
}

// sameFolder holds for a folder that is gone too, so that this is reported only once.
func sameFolder(a, b string) bool { return a == b || state.Same(a, b) }

package cleanup

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"multichat/engine/fault"
	"multichat/engine/plain"
	"multichat/engine/session"
)

func proved() facts {
	f := facts{lease: session.LeaseNone}
	f.proof = &proof{in: "refs/heads/main", how: "by a merge"}
	f.Phase, f.Workspace.CanonicalRef = session.Finished, "refs/heads/main"
	return f
}

// Each objection must win over a proof, and over every objection below it.
func TestJudge(t *testing.T) {
	objections := []struct {
		want fault.Code
		set  func(*facts)
	}{
		{"SESSION_LIVE", func(f *facts) { f.presence = session.Presence{Slot: 1, Owned: true} }},
		{"LEASE_ACTIVE", func(f *facts) { f.lease = session.LeaseActive }},
		{"LEASE_STALE", func(f *facts) { f.lease = session.LeaseStale }},
		{"LEASE_MISMATCH", func(f *facts) { f.lease = session.LeaseMismatch }},
		{"LEASE_UNKNOWN", func(f *facts) { f.lease = session.LeaseUnknown }},
		{"SESSION_LIVE", func(f *facts) { f.presence.Slot = 1 }},
		{"SESSION_LIVE", func(f *facts) { f.Phase = session.Creating }},
		{"CHECK_FAILED", func(f *facts) { f.failure = errors.New("git failed") }},
		{"WORKSPACE_MISSING", func(f *facts) { f.place = folderGone }},
		{"REPOSITORY_MISSING", func(f *facts) { f.place = repositoryGone }},
		{"NOT_A_WORKTREE", func(f *facts) { f.place = unregistered }},
		{"WORKSPACE_MISMATCH", func(f *facts) { f.place = mismatched }},
		{"WORKTREE_LOCKED", func(f *facts) { f.lock = "mine" }},
		{"NESTED_WORKTREE", func(f *facts) { f.nested = "inner" }},
		{"OPERATION_IN_PROGRESS", func(f *facts) { f.operation = "rebase" }},
		{"FOREIGN_WORKTREE_STATE", func(f *facts) { f.foreign = "main" }},
		{"DIRTY", func(f *facts) { f.changed = []string{"a"} }},
		{"SUBMODULE_WORK", func(f *facts) { f.submodule = "lib has a stash" }},
		{"BASE_UNKNOWN", func(f *facts) { f.baseGone = true }},
		{"BASE_INCORRECT", func(f *facts) { f.baseNotAncestor = true }},
		{"CANONICAL_REF_MISSING", func(f *facts) { f.noTarget, f.Workspace.CanonicalRef = true, "" }},
		{"CANONICAL_REF_UNRESOLVED", func(f *facts) { f.noTarget = true }},
		{"WORK_REVERTED", func(f *facts) { f.revert = "abc" }},
		{"NO_LASTING_REF", func(f *facts) { f.fleeting = "refs/heads/chat/1/task-abcdef" }},
		{"NO_LASTING_REF", func(f *facts) { f.baseUnheld = true }},
		{"UNMERGED_COMMITS", func(f *facts) { f.undone = true }},
		{"UNMERGED_COMMITS", func(f *facts) { f.unmerged = 1 }},
		{"IN_USE", func(f *facts) { f.users = "vim (PID 7)" }},
		{"CHECK_FAILED", func(f *facts) { f.proof = nil }},
	}
	all := proved()
	for _, c := range slices.Backward(objections) {
		alone := proved()
		c.set(&alone)
		c.set(&all)
		for _, f := range []facts{alone, all} {
			if got := judge(f); got.code != c.want || got.verdict() != Keep || got.next == "" || strings.Contains(got.reason(), "%!") {
				t.Errorf("got %+v, want KEEP %s with a next step", got, c.want)
			}
		}
	}
}

func TestOnlyAProofIsSafe(t *testing.T) {
	fresh := proved()
	fresh.proof = &proof{}
	for want, f := range map[string]facts{"SAFE INTEGRATED": proved(), "SAFE NO_OWN_COMMITS": fresh, "KEEP SESSION_LIVE": {}} {
		if got := judge(f); string(got.verdict())+" "+string(got.code) != want {
			t.Errorf("got %+v, want %s", got, want)
		}
	}
}

func TestSizes(t *testing.T) {
	for n, want := range map[int64]string{0: "0 B", 2e15: "2.0 PB", 999: "999 B", 1000: "1.0 kB", 999_999: "1.0 MB", 1_250_000_001: "1.3 GB"} {
		if got := plain.Bytes(n); got != want {
			t.Errorf("%d is %q, want %q", n, got, want)
		}
	}
	if small, large := (Entries{{Size: 3e9}}).Warning(), (Entries{{Size: 3e9}, {Size: 3e9}}).Warning(); small != "" || !strings.Contains(large, "6.0 GB") {
		t.Errorf("the warnings are %q and %q", small, large)
	}
}

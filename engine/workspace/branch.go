package workspace

import (
	"cmp"
	"encoding/json"
	"regexp"
	"strings"

	"multichat/gitops"
)

// sessionBranch is the form of the names that a start or a restore gives.
var sessionBranch = regexp.MustCompile(`^refs/heads/(multi)?chat[/-]\d+[/-].*-[0-9a-f]{6}$`)

// IsSessionBranch goes by the name, because the branch may be another home's.
func IsSessionBranch(ref gitops.Ref) bool { return sessionBranch.MatchString(string(ref)) }

// UnmarshalJSON also reads the records of releases that knew only the first branch.
func (w *Workspace) UnmarshalJSON(data []byte) error {
	type stored Workspace
	err := json.Unmarshal(data, (*stored)(w))
	w.Branch = cmp.Or(w.Branch, w.FirstBranch)
	return err
}

// Switched reports whether the work has gone on to a branch that MultiChat did not make.
func (w Workspace) Switched() bool { return w.Worktree && w.Branch != w.FirstBranch }

// On is the workspace with ref checked out. It follows its work to any branch but
// the canonical one and another session's, since what is on those is not its own.
func (w Workspace) On(ref gitops.Ref) Workspace {
	branch, isBranch := ref.Branch()
	if w.Worktree && isBranch && (branch == w.FirstBranch || !w.IsCanonical(branch) && !w.isAnothers(branch)) {
		w.Branch = branch
	}
	return w
}

// IsCanonical reports whether a branch is the canonical ref, or goes with it as main does with origin/main.
func (w Workspace) IsCanonical(branch gitops.Branch) bool {
	_, name, _ := strings.Cut(w.CanonicalRef.Short(), "/")
	return branch.Ref().IsAlike(w.CanonicalRef) || w.CanonicalRef.IsRemote() && strings.EqualFold(name, string(branch))
}

func (w Workspace) isAnothers(branch gitops.Branch) bool {
	return IsSessionBranch(branch.Ref()) && !strings.HasSuffix(string(w.FirstBranch), string(branch[len(branch)-SuffixLength:]))
}

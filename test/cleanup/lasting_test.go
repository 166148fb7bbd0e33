package cleanup_test

import "testing"

func TestABaseThatNoLastingRefHoldsIsKept(t *testing.T) {
	for name, hold := range map[string]func(b work){
		"a tag":            func(b work) { b.git("tag", "kept") },
		"a squash by hand": work.squash,
	} {
		t.Run(name, func(t *testing.T) {
			s := newShop(t)
			a := s.finished()
			a.commit("a", "a\n")
			b, c := s.finished("--from", a.Branch), s.finished("--from", a.Branch)
			b.kept("NO_LASTING_REF")
			a.discard()
			b.kept("NO_LASTING_REF", "git branch")
			c.kept("NO_LASTING_REF")
			hold(b)
			b.removed("NO_OWN_COMMITS")
			c.removed("NO_OWN_COMMITS")
		})
	}
}

func TestABaseOnADeletedBranchOrADetachedHeadIsKept(t *testing.T) {
	s := newShop(t)
	s.Git(s.repo, "switch", "-qc", "idea")
	s.Commit(s.repo, "idea", "idea\n")
	onBranch := s.finished()
	s.Git(s.repo, "switch", "-q", "--detach", "main")
	s.Git(s.repo, "branch", "-qD", "idea")
	s.Commit(s.repo, "other", "other\n")
	detached := s.finished()
	onBranch.kept("NO_LASTING_REF")
	detached.kept("NO_LASTING_REF")
}

func TestASessionsBranchVouchesForNothing(t *testing.T) {
	s := newShop(t)
	a := s.finished()
	b := s.finished("--canonical-ref", a.Branch)
	b.commit("b", "b\n")
	b.merge()
	b.kept("NO_LASTING_REF", a.Branch)
	a.commit("a", "a\n")
	a.merge("--squash")
	b.removed("INTEGRATED")
	a.removed("INTEGRATED")
}

//go:build linux

package stress

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"multichat/test/rig"
)

// These checks hold the product to a plain model: each file is written once,
// under a name of its own, so it is either somewhere or lost.

func (s *storm) checkNothingRanOn() {
	for _, trace := range glob(s.witnesses, "ran-on-*") {
		s.breach(13, "a line ran after its shell had ended: %s", filepath.Base(trace))
	}
}

func (s *storm) trunkFiles() map[string][]string {
	files := map[string][]string{}
	for _, repo := range s.repos {
		files[repo] = strings.Fields(s.Git(repo, "ls-tree", "--name-only", "trunk"))
	}
	return files
}

// checkMerges wants on trunk what a merge has acknowledged, and all that SAFE says is there.
func (s *storm) checkMerges() {
	var items []struct{ Session, Verdict string }
	rig.Equal(s.T, "whether cleanup gives its verdicts", s.try(&items, "cleanup", "--json"), true)
	onTrunk := s.trunkFiles()
	for id, p := range s.sessions {
		wanted := p.inGit[:p.merged]
		if slices.Contains(items, struct{ Session, Verdict string }{id, "SAFE"}) {
			wanted = p.inGit
		}
		for _, name := range wanted {
			if s.count("checked on trunk"); !slices.Contains(onTrunk[p.repo], name) {
				s.breach(14, "%s was merged or is SAFE, and trunk lacks its %s", id, name)
			}
		}
	}
}

// checkExpiry lets all that is SAFE go and its time run out, and wants a copy of every file.
func (s *storm) checkExpiry() {
	s.Set("trashDays", 0)
	s.Set("cleanupScanSeconds", 0.05)
	s.try(nil, "cleanup", "--apply")
	var trash []struct {
		Session, Problem string
		ExpiresAt        *string
	}
	rig.Eventually(s.T, "the trash to expire", func() bool {
		s.Run("capacity", "32").OK() // any change starts the chores
		s.Run("trash", "list", "--json").OK().JSON(&trash)
		for _, entry := range trash {
			if entry.ExpiresAt != nil && !s.hasDamage(entry.Session) {
				return false
			}
		}
		return true
	})
	s.awaitRest()
	onTrunk := s.trunkFiles()
	for id, p := range s.sessions {
		key := strings.TrimPrefix(id, "session-")
		folders := slices.Concat(glob(s.Home, "workspaces", "*-"+key), glob(s.Home, "workspaces", ".trash", key, "files"))
		if len(folders) == 0 {
			s.count("expired")
		}
		for name, want := range p.files {
			got, _ := os.ReadFile(filepath.Join(append(folders, s.Root)[0], name))
			if string(got) != want && !slices.Contains(onTrunk[p.repo], name) && s.pinned(p, name) != want {
				s.breach(12, "%s of %s has gone unasked, and has no other copy", name, id)
			}
		}
	}
}

//go:build unix

package projects

import (
	"path/filepath"
	"testing"

	"multichat/test/rig"
)

func TestALandingsCheckHasTheSessionsSubmodulesAndTheSecrets(t *testing.T) {
	s := withSubmodules(t)
	s.encrypt(s.repo, ".")
	s.offline()
	chat := s.start()
	chat.Do(`echo rate=3 > rate.secret && cd "` + lib + `" && echo price=11 > price.sh && git add . && git commit -qm Price && cd -`)
	check := `. "./` + lib + `/price.sh" && . ./rate.secret && test $((price*rate)) = 33 && test -f "` + deep + `/README.md"`
	rig.Contains(t, s.Run("check", "1", "--check", check).OK().Stdout, "passed")
	pinned := s.head(filepath.Join(chat.Workspace, lib))
	rig.Contains(t, s.Run("land", "1", "--commit", "--check", check).OK().Stdout, "passed the check", "in the trash", "push it before")
	rig.Equal(t, "the user's secret", s.Read(s.at("rate.secret")), "rate=3\n")
	rig.Contains(t, s.Git(s.repo, "cat-file", "blob", "main:rate.secret"), "GITCRYPT")
	rig.Equal(t, "the user's copy has the commit", s.Git(s.at(lib), "cat-file", "-t", pinned), "commit")
	s.hasNoSecondKey(s.at(cryptKey))
}

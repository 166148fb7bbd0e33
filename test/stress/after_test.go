//go:build linux

package stress

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"multichat/test/rig"
)

// settle does no more than a user would after a bad day, and wants every slot back.
func (s *storm) settle() {
	s.Set("autoCleanSafeWorktrees", false) // the checks want the worktrees to stay where they are
	s.Set("spareWorktrees", "off")
	s.Set("maxSlots", chats)
	var status rig.Status
	for deadline, dice := time.Now().Add(rig.Patience), rand.New(rand.NewPCG(0, 0)); ; time.Sleep(100 * time.Millisecond) {
		s.closeLeases(dice)
		if status = s.Status(); len(status.Sessions)+len(s.other.Status().Sessions) == 0 && len(s.processes()) == 0 {
			break
		}
		if time.Now().After(deadline) {
			for _, p := range s.processes() {
				s.breach(2, "%q is left running", p.args)
			}
			s.T.Fatalf("invariant 5: the home does not come to rest: %+v", status.Sessions)
		}
	}
	// A killed git leaves these, and Git asks the user to remove them. The slots did not wait for that.
	for _, repo := range s.repos {
		for _, name := range []string{"packed-refs.lock", "packed-refs.new", "config.lock"} {
			if os.Remove(filepath.Join(repo, ".git", name)) == nil {
				s.count("left by Git: " + name)
			}
		}
	}
}

func (s *storm) checkWitnesses() {
	for _, clash := range glob(s.witnesses, "clash-*") {
		s.breach(2, "%s", s.Read(clash))
	}
}

func (s *storm) checkNothingIsHalfDone() {
	var items []struct{ Session, Workspace, Verdict, Code, Reason string }
	s.Run("cleanup", "--json").OK().JSON(&items)
	listed := map[string]bool{}
	for _, item := range items {
		listed[filepath.Base(item.Workspace)] = true
		s.count("verdict: " + item.Code)
		switch record := s.state("sessions", item.Session, "record.json"); {
		case item.Session != "" && !isWhole(record):
			if item.Verdict != "KEEP" {
				s.breach(6, "the record of %s is damaged, and it is %s", item.Session, item.Verdict)
			}
		case s.hasDamage(item.Session):
		case !slices.Contains([]string{"NO_OWN_COMMITS", "INTEGRATED", "DIRTY", "UNMERGED_COMMITS"}, item.Code):
			s.breach(5, "%s is left %s: %s", item.Workspace, item.Code, item.Reason)
		}
	}
	for _, folder := range slices.Concat(glob(s.Home, "workspaces", "[^.]*"), glob(s.Root, "*", ".git", "worktrees", "*-*")) {
		if name := filepath.Base(folder); !listed[name] && !s.hasDamage("session-"+name[strings.LastIndex(name, "-")+1:]) {
			s.breach(5, "%s is on no list", folder)
		}
	}
}

func (s *storm) hasDamage(id string) bool {
	return s.isDamaged(s.state("sessions", id, "record.json")) || s.isDamaged(s.state("trash", id+".json"))
}

// checkPromises wants every acknowledged file and commit, after Git has thrown away all that it may.
func (s *storm) checkPromises() {
	for _, repo := range s.repos {
		s.Git(repo, "prune", "--expire=now")
	}
	for id, promise := range s.sessions {
		key, entry := strings.TrimPrefix(id, "session-"), s.state("trash", id+".json")
		trashed := filepath.Join(s.Home, "workspaces", ".trash", key, "files")
		byHand := s.Exists(entry) && !isWhole(entry) // the error says where its parts are
		if s.Exists(trashed) && !byHand {
			if result := s.Run("restore", id); result.Code != 0 {
				s.breach(7, "%s cannot be restored: %s", id, result.Stderr)
				continue
			}
		}
		folder := append(glob(s.Home, "workspaces", "*-"+key), trashed)[0]
		for name, want := range promise.files {
			got, _ := os.ReadFile(filepath.Join(folder, name))
			if got == nil && byHand {
				got = []byte(s.pinned(promise, name))
			}
			if string(got) != want {
				s.breach(7, "%s of %s holds %q, want %q", name, id, got, want)
			}
		}
		if len(promise.commits) == 0 {
			continue
		}
		history := s.In(promise.repo).Exec("git", "rev-list", "--glob=refs/heads/chat*"+key[:6], "--glob=refs/multichat/rescue/"+id).Stdout
		if !byHand {
			history = s.In(folder).Exec("git", "rev-list", "HEAD").Stdout
		}
		for _, commit := range promise.commits {
			if !strings.Contains(history, commit) {
				s.breach(7, "%s has lost the commit %s", id, commit)
			}
		}
	}
	for _, repo := range s.repos {
		if result := s.In(repo).Exec("git", "fsck", "--connectivity-only", "--no-dangling"); result.Code != 0 {
			s.breach(7, "git fsck: %s%s", result.Stdout, result.Stderr)
		}
	}
}

func (s *storm) pinned(p *promise, name string) (text string) {
	for _, ref := range []string{"index", "head"} {
		if text == "" {
			text = s.In(p.repo).Exec("git", "show", "refs/multichat/rescue/"+p.id+"/"+ref+":"+name).Stdout
		}
	}
	return text
}

// checkRoom wants each acknowledged prompt answered once in each chat, in order.
func (s *storm) checkRoom() {
	s.Run("room", "retry", "r").OK()
	rig.Eventually(s.T, "the room to settle", func() bool {
		return s.Run("room", "wait", "r").Code == 0 || s.Run("room", "retry", "r").Code != 0
	})
	var room struct {
		Chats []struct {
			Name     string
			Messages []struct{ Content string }
		}
	}
	s.Run("room", "show", "r", "--json").OK().JSON(&room)
	rig.Equal(s.T, "the number of chats", len(room.Chats), 2)
	for _, chat := range room.Chats {
		var answered []string
		for i, m := range chat.Messages {
			if slices.Contains(s.prompts, m.Content) && i+1 < len(chat.Messages) && chat.Messages[i+1].Content == "re: "+m.Content {
				answered = append(answered, m.Content)
			}
		}
		if !slices.Equal(answered, s.prompts) {
			s.breach(5, "%s answered %q, want %q", chat.Name, answered, s.prompts)
		}
	}
}

// usersThings leaves what a careless tool would disturb, and describes it.
func (s *storm) usersThings() string {
	for _, repo := range s.repos {
		s.Write(filepath.Join(repo, "draft.txt"), "mine\n")
		s.Write(filepath.Join(repo, "src", "0.txt"), "my edit\n")
		// A git status that may write would now refresh the index.
		rig.Must(s.T, os.Chtimes(filepath.Join(repo, "README.md"), time.Time{}, time.Now().Add(-time.Hour)))
		// As on a disk that is not plugged in, which a prune would forget.
		s.Git(repo, "worktree", "add", "-q", "-b", "mine", s.Path("away"))
		rig.Must(s.T, os.RemoveAll(s.Path("away")))
	}
	s.Write(filepath.Join(s.trunk(), "src", "1.txt"), "staged\n")
	s.Git(s.trunk(), "add", "src")
	s.Write(filepath.Join(s.trunk(), "src", "1.txt"), "my edit\n")
	return s.describeUsersThings()
}

func (s *storm) describeUsersThings() (text string) {
	for _, repo := range s.repos {
		text += s.Git(repo, "rev-parse", "main", "mine") + "\n"
		for _, part := range []string{"[^.]*", ".gitignore", ".git/HEAD", ".git/index", ".git/config", ".git/worktrees/away"} {
			for _, path := range glob(repo, part) {
				text += snapshot(path)
			}
		}
	}
	return text
}

func (s *storm) checkUsersThings(before string) {
	if after := s.describeUsersThings(); after != before {
		s.breach(8, "the user's own files have changed:\n%s", difference(before, after))
	}
	got := s.Git(s.trunk(), "status", "--short", "--branch") + "\n" + s.Git(s.trunk(), "show", ":src/1.txt") + "\n" + s.Read(filepath.Join(s.trunk(), "src", "1.txt"))
	if got != "## trunk\nMM src/1.txt\nstaged\nmy edit\n" {
		s.breach(11, "the checkout that took the merges is left as:\n%s", got)
	}
	for _, repo := range s.repos {
		for _, lock := range slices.Concat(glob(repo, ".git", "worktrees", "trunk", "*.lock"), glob(repo, ".git", "refs", "heads", "trunk.lock")) {
			s.breach(11, "a merge has left %s", lock)
		}
	}
}

// snapshot has a line for each file under root.
func snapshot(root string) (text string) {
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			data, _ := os.ReadFile(path)
			text += fmt.Sprintf("%s %.6x\n", path, sha256.Sum256(data))
		}
		return nil
	})
	return text
}

func difference(a, b string) (text string) {
	for line := range strings.Lines(a + b) {
		if !strings.Contains(a, line) || !strings.Contains(b, line) {
			text += line
		}
	}
	return text
}

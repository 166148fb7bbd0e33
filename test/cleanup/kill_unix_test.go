//go:build unix

package cleanup_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"multichat/test/rig"
)

// A promise is all that a worktree held when its user last looked.
type promise struct {
	work
	state   string
	objects []string // every commit and staged version that was ever made there
}

// check wants the worktree in place or restorable, and whole either way.
func (p promise) check(after string) {
	p.T.Helper()
	if back, _ := p.restore(); back.Header != p.Header {
		p.T.Fatalf("after %s it came back as %+v", after, back.Header)
	}
	if got := p.work.state(); got != p.state {
		p.T.Fatalf("after %s:\n%s\nwant:\n%s", after, got, p.state)
	}
	p.git(append([]string{"rev-list", "--objects", "--quiet", "HEAD"}, p.objects...)...)
}

// Each git command is a point at which a removal or a restore can be stopped.
func TestAKillAtEveryGitCommand(t *testing.T) {
	for name, command := range map[string][]string{
		"discard": {"discard", "--yes"}, "restore": {"restore"}, "discard after a switch": {"discard", "--yes"}, "restore after a switch": {"restore"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newShop(t).finished()
			lost := w.commit("a", "reset away")
			w.git("reset", "-q", "--hard", "main")
			tip := w.commit("a", "unmerged")
			if strings.HasSuffix(name, "switch") { // which leaves that commit to the first branch
				w = w.on("fix", "switch", "-qc")
				w.git("reset", "-q", "--hard", "main")
			}
			w.write("b", "staged")
			w.git("add", "b")
			w.write("b", "edited")
			p := promise{w, w.state(), []string{lost, tip, w.git("rev-parse", ":b")}}
			count := rig.Quote(w.Path("count"))
			killer := w.wrapGit(`read n <` + count + `; echo $((n-1)) >` + count + `; [ $n = 0 ] && { "$git" "$@"; kill -9 $PPID; exit; }`)
			for n := 0; ; n++ {
				if command[0] == "restore" {
					w.discard()
				}
				w.Write("count", fmt.Sprintln(n))
				result := killer.Run(append(command, w.ID)...)
				w.collect()
				p.check(fmt.Sprintf("a kill at git command %d", n))
				if result.Code != -1 {
					rig.Equal(t, "it was killed at all", result.OK().Code == 0 && n > 5, true)
					return
				}
			}
		})
	}
}

func (p *promise) randomWork(r *rand.Rand) {
	name := func() string {
		return []string{"a.txt", "src/app.txt", "src/deep/é b", "README.md", "dos.txt"}[r.IntN(5)]
	}
	text := func() string {
		return fmt.Sprint(r.Uint64()) + strings.Repeat([]string{"\n", "\r\n", "\x00\xff", "x\r\ny\n"}[r.IntN(4)], r.IntN(200))
	}
	commit := func() {
		p.write(name(), text())
		p.git("add", "-A")
		p.git("commit", "-q", "--allow-empty", "-m", "Work")
		p.objects = append(p.objects, p.git("rev-parse", "HEAD"))
	}
	for range r.IntN(4) {
		switch r.IntN(10) {
		case 0:
			p.write(name(), text())
		case 1:
			p.write([]string{".env", "build/out/x.db"}[r.IntN(2)], text())
		case 2:
			file := name()
			p.write(file, text())
			p.git("add", file)
			p.write(file, text())
		case 3:
			_ = os.Remove(p.at(name()))
		case 4:
			_ = os.Chmod(p.at(name()), []os.FileMode{0o600, 0o755}[r.IntN(2)])
		case 5:
			_ = os.Symlink(p.repo, p.at(fmt.Sprintf("link%d.db", r.IntN(3))))
		case 6:
			commit()
		case 7:
			commit()
			p.git("reset", "-q", "--hard", "HEAD^")
		default:
			commit()
			p.git("merge", "-q", "--no-edit", "-s", "ours", "main")
			p.Run("merge", fmt.Sprintf("--squash=%v", r.IntN(2) == 0), p.ID).OK()
		}
	}
	p.state = p.work.state()
}

var phasePattern = regexp.MustCompile(`"phase": "(\w+)"`)

// powerCut kills the command and its children at a random moment.
func (p promise) powerCut(r *rand.Rand, command ...string) (phase string) {
	entry := filepath.Join(p.Home, "state", "trash", p.ID+".json")
	read := func() string {
		text, _ := os.ReadFile(entry)
		if match := phasePattern.FindSubmatch(text); match != nil {
			return string(match[1])
		}
		return "none"
	}
	// Most of a command's time is spent looking, so count from one of its changes of phase.
	changes, delay, phase := r.IntN(3), time.Duration(r.Float64()*r.Float64()*float64(40*time.Millisecond)), read()
	process := p.Spawn(command...)
	for ; changes > 0 && process.Running(); time.Sleep(100 * time.Microsecond) {
		if now := read(); now != phase {
			changes, phase = changes-1, now
		}
	}
	time.Sleep(delay)
	process.Kill()
	p.KillAll()
	process.Wait()
	// After a power cut Git asks its user to delete the locks that it left.
	for _, pattern := range []string{"packed-refs.*", "config.lock", "refs/heads/chat/*/*.lock"} {
		stale, _ := filepath.Glob(filepath.Join(p.repo, ".git", pattern))
		for _, lock := range stale {
			rig.Must(p.T, os.Remove(lock))
		}
	}
	return read()
}

// MULTICHAT_TEST_SEED and MULTICHAT_TEST_ROUNDS make a longer or another run.
func TestNothingIsLostToRandomKills(t *testing.T) {
	first, _ := strconv.Atoi(cmp.Or(os.Getenv("MULTICHAT_TEST_SEED"), "1"))
	rounds, _ := strconv.Atoi(cmp.Or(os.Getenv("MULTICHAT_TEST_ROUNDS"), "15"))
	for seed := first; seed < first+2; seed++ {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			s, r := newShop(t), rand.New(rand.NewPCG(uint64(seed), 0))
			promises := []*promise{{work: s.finished()}, {work: s.finished()}, {work: s.finished()}}
			for _, p := range promises {
				p.randomWork(r)
			}
			phases := map[string]int{}
			for round := range rounds {
				p := promises[r.IntN(len(promises))]
				p.check(fmt.Sprint("the rounds before ", round))
				p.randomWork(r)
				var done []string
				for range 1 + r.IntN(3) {
					commands := [][]string{{"cleanup", "--apply"}, {"discard", "--yes", p.ID}, {"chores"}, {"restore", p.ID}, {"restore", p.ID}}
					if len(done) == 0 {
						commands = commands[:2]
					}
					command := commands[r.IntN(len(commands))]
					phase := p.powerCut(r, command...)
					phases[phase]++
					done = append(done, command[0]+" killed in phase "+phase)
					if r.IntN(3) == 0 {
						s.collect()
					}
				}
				p.check(fmt.Sprintf("round %d: %s", round, strings.Join(done, ", ")))
			}
			for _, p := range promises {
				p.check("the last round")
			}
			s.Run("chores").OK()
			s.Git(s.repo, "fsck", "--no-dangling")
			rig.Omits(t, s.Git(s.repo, "for-each-ref"), "refs/multichat")
			rig.Equal(t, "entries", len(s.trash()), 0)
			t.Log("phases after a kill:", phases)
		})
	}
}

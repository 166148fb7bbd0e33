package cleanup_test

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// A cell is what one edit changes: a whole file, or one line of a file that both sides edit.
type cell struct {
	file string
	line int // from 1; 0 for the whole file
}

// cells are a tree's files. A whole file that is absent has no entry.
type cells map[cell]string

var allCells = []cell{
	{"a.txt", 0}, {"b.txt", 0}, {"deep/c.txt", 0}, {"logo.bin", 0},
	{"one.txt", 1}, {"one.txt", 2}, {"one.txt", 3}, {"one.txt", 4}, {"two.txt", 1}, {"two.txt", 2},
}

func (c cells) String() string {
	var text strings.Builder
	for _, at := range allCells {
		fmt.Fprintf(&text, " %q", c[at])
	}
	return text.String()
}

func (c cells) set(at cell, value string) {
	if c[at] = value; value == "" {
		delete(c, at)
	}
}

func readCells(dir string) cells {
	found := cells{}
	for _, at := range allCells {
		text, _ := os.ReadFile(filepath.Join(dir, at.file))
		if at.line == 0 {
			found.set(at, string(text))
		} else {
			found.set(at, strings.Split(string(text), "\n")[4*at.line-1])
		}
	}
	return found
}

// A model knows nothing of commits: only the two sides' files, and the session's
// files as far as main has them.
type model struct {
	work
	r                    *rand.Rand
	main, session, taken cells
	past                 []cells // the session's earlier files
	merges               []pastMerge
	own                  int   // how many of the session's last commits it has made since it last merged main
	backedOut            cells // what reverts have changed
	unprovable           bool  // main has edited one of those, so a proof may fail though nothing is missing
	serial               int
	story                []string
}

type pastMerge struct {
	commit               string
	before, after, taken cells
	synced               bool
}

func (m *model) must(ok bool, format string, args ...any) {
	m.T.Helper()
	if !ok {
		m.T.Fatalf("%s\nafter:\n  %s\n%s", fmt.Sprintf(format, args...), strings.Join(m.story, "\n  "), m.git("log", "--graph", "--format=%h %d %s", "main", "HEAD"))
	}
}

func (m *model) tell(format string, args ...any) {
	m.story = append(m.story, fmt.Sprintf(format, args...))
}

func (m *model) newValue(at cell) string {
	m.serial++
	switch {
	case at.line > 0:
		return fmt.Sprint("value ", m.serial)
	case at.file == "logo.bin":
		return fmt.Sprint("\x00", m.serial)
	}
	return fmt.Sprintln("file", m.serial)
}

func (m *model) put(dir string, at cell, value string) {
	path := filepath.Join(dir, at.file)
	switch {
	case at.line > 0:
		lines := strings.Split(m.Read(path), "\n")
		lines[4*at.line-1] = value
		m.Write(path, strings.Join(lines, "\n"))
	case value == "":
		_ = os.Remove(path)
	default:
		m.Write(path, value)
	}
}

func (m *model) tries(dir string, args ...string) bool {
	if m.In(dir).Exec("git", args...).Code == 0 {
		return true
	}
	m.In(dir).Exec("git", args[0], "--abort")
	m.Git(dir, "reset", "-q", "--hard")
	return false
}

// edit makes new changes and undoes old ones, in a commit or an amendment.
func (m *model) edit() {
	m.past = append(m.past, maps.Clone(m.session))
	for range 1 + m.r.IntN(2) {
		at := allCells[m.r.IntN(len(allCells))]
		value := m.newValue(at)
		if m.r.IntN(5) < 2 {
			was := m.past[max(0, len(m.past)-2-m.r.IntN(3))]
			for _, i := range m.r.Perm(len(allCells)) {
				if was[allCells[i]] != m.session[allCells[i]] {
					at, value = allCells[i], was[allCells[i]]
				}
			}
		}
		m.tell("the session sets %v to %q", at, value)
		m.put(m.Workspace, at, value)
		m.session.set(at, value)
	}
	m.git("add", "-A")
	if m.own > 0 && m.r.IntN(4) == 0 {
		m.tell("and amends")
		m.git("commit", "-q", "--allow-empty", "--amend", "-m", fmt.Sprint("Amended at ", len(m.story)))
		return
	}
	m.git("commit", "-q", "--allow-empty", "-m", fmt.Sprint("Work at ", len(m.story)))
	m.own++
}

func (m *model) editMain() {
	at := allCells[m.r.IntN(len(allCells))]
	value := m.newValue(at)
	m.tell("main sets %v to %q", at, value)
	m.put(m.repo, at, value)
	m.main.set(at, value)
	m.unprovable = m.unprovable || m.backedOut[at] != ""
	m.Git(m.repo, "add", "-A")
	m.Git(m.repo, "commit", "-qm", fmt.Sprint("Main at ", len(m.story)))
}

// merged is main with what the session has changed since that was taken.
func (m *model) merged() (files cells, clean bool) {
	files, clean = maps.Clone(m.main), true
	for _, at := range allCells {
		if m.session[at] != m.taken[at] {
			clean = clean && (m.main[at] == m.taken[at] || m.main[at] == m.session[at])
			files.set(at, m.session[at])
		}
	}
	return files, clean
}

func (m *model) merge() (done bool) {
	flag := fmt.Sprintf("--squash=%v", m.r.IntN(3) > 0)
	want, clean := m.merged()
	tip := m.git("rev-parse", "main")
	result := m.Run("merge", flag, m.ID)
	m.tell("merge %s: %s", flag, strings.TrimSpace(result.Stdout+result.Stderr))
	if result.Code != 0 {
		m.must(!clean, "a merge with no conflict was refused")
		want = m.main
	}
	got := readCells(m.repo)
	m.must(maps.Equal(got, want), "main has %v, want %v", got, want)
	m.must(m.Git(m.repo, "status", "--porcelain") == "", "the checkout is not clean")
	if result.Code == 0 {
		m.took(tip, got)
	}
	return result.Code == 0
}

func (m *model) took(tip string, files cells) {
	if now := m.git("rev-parse", "main"); now != tip {
		m.merges = append(m.merges, pastMerge{commit: now, before: m.main, after: maps.Clone(files), taken: m.taken})
		m.main, m.taken = files, maps.Clone(m.session)
	}
}

// squashByHand is what a forge does. It counts only where Git, which remembers nothing, gets it right.
func (m *model) squashByHand() {
	want, clean := m.merged()
	tip := m.git("rev-parse", "main")
	if !clean || maps.Equal(want, m.main) || !m.tries(m.repo, "merge", "-q", "--squash", m.Branch) || !maps.Equal(readCells(m.repo), want) {
		m.Git(m.repo, "reset", "-q", "--hard")
		return
	}
	m.tell("a squash by hand")
	m.Git(m.repo, "commit", "-qm", fmt.Sprint("By hand at ", len(m.story)))
	m.took(tip, want)
}

func (m *model) revert() {
	if len(m.merges) == 0 {
		return
	}
	i := max(0, len(m.merges)-1-m.r.IntN(2))
	merge := m.merges[i]
	if !m.tries(m.repo, "revert", "--no-edit", "-m", "1", merge.commit) {
		return
	}
	m.tell("main reverts %.7s", merge.commit)
	if m.r.IntN(2) == 0 {
		m.Git(m.repo, "commit", "-q", "--amend", "-m", fmt.Sprint("Back out at ", len(m.story)))
	}
	m.merges, m.main, m.taken = slices.Delete(m.merges, i, i+1), readCells(m.repo), maps.Clone(m.taken)
	for _, at := range allCells {
		if merge.before[at] != merge.after[at] {
			m.taken.set(at, merge.before[at])
			m.backedOut[at] = merge.commit
		}
	}
}

func (m *model) resetMain() {
	if last := len(m.merges) - 1; last >= 0 && !m.merges[last].synced && m.git("rev-parse", "main") == m.merges[last].commit {
		m.tell("main is reset to before its last merge")
		m.Git(m.repo, "reset", "-q", "--hard", "HEAD^")
		m.main, m.taken, m.merges = m.merges[last].before, m.merges[last].taken, m.merges[:last]
	}
}

// sync leaves it to Git what the session's files become.
func (m *model) sync() {
	command := [][]string{{"merge", "-q", "--no-edit", "main"}, {"merge", "-q", "--no-edit", "-X", "ours", "main"}, {"rebase", "-q", "main"}}[m.r.IntN(3)]
	if m.git("rev-list", "--count", "HEAD..main") == "0" || !m.tries(m.Workspace, command...) {
		return
	}
	m.session, m.taken, m.own = readCells(m.Workspace), maps.Clone(m.main), 0
	m.tell("the session runs git %v, and has %v", command, m.session)
	for i := range m.merges {
		m.merges[i].synced = true
	}
}

func (m *model) judge() (safe bool) {
	verdict := m.cleanup(m.ID)[0]
	want, _ := m.merged()
	m.tell("%s %s", verdict.Verdict, verdict.Reason)
	m.must(verdict.Code != "CHECK_FAILED", "the verdict failed")
	m.must(verdict.Verdict == "KEEP" || maps.Equal(want, m.main), "SAFE, though main has %v and not %v", m.main, want)
	return verdict.Verdict == "SAFE"
}

// MULTICHAT_TEST_SEED and MULTICHAT_TEST_ROUNDS make a longer or another run.
func TestMergesAndVerdictsFollowAPlainModel(t *testing.T) {
	first, _ := strconv.Atoi(cmp.Or(os.Getenv("MULTICHAT_TEST_SEED"), "1"))
	rounds, _ := strconv.Atoi(cmp.Or(os.Getenv("MULTICHAT_TEST_ROUNDS"), "2"))
	for seed := first; seed < first+rounds; seed++ {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			s := newShop(t)
			var text string
			for line := range 20 {
				text += fmt.Sprintln("line", line)
			}
			s.Commit(s.repo, "one.txt", text)
			s.Commit(s.repo, "two.txt", strings.ToUpper(text))
			m := &model{work: s.finished(), backedOut: cells{}, r: rand.New(rand.NewPCG(uint64(seed), 0))}
			m.main, m.session, m.taken = readCells(s.repo), readCells(s.repo), readCells(s.repo)
			for range 24 {
				switch n := m.r.IntN(20); {
				case n < 7:
					m.edit()
				case n < 9:
					m.editMain()
				case n < 14:
					merges := len(m.merges)
					if m.merge() && len(m.merges) > merges {
						m.must(m.judge() || m.unprovable, "KEEP after a merge")
					}
					continue
				case n < 15:
					m.squashByHand()
				case n < 17:
					m.revert()
				case n < 18:
					m.resetMain()
				default:
					m.sync()
				}
				if len(m.merges) > 0 || m.r.IntN(3) == 0 {
					m.judge()
				}
			}
		})
	}
}

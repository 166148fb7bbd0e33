package conflicts

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"multichat/test/rig"
)

// TestPredictionsMatchGitMerge holds each prediction to a real git merge in a clone.
// MULTICHAT_TEST_SEED and MULTICHAT_TEST_ROUNDS make a longer or another run.
func TestPredictionsMatchGitMerge(t *testing.T) {
	first, _ := strconv.Atoi(cmp.Or(os.Getenv("MULTICHAT_TEST_SEED"), "1"))
	rounds, _ := strconv.Atoi(cmp.Or(os.Getenv("MULTICHAT_TEST_ROUNDS"), "2"))
	for seed := first; seed < first+rounds; seed++ {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			g := game{shop: newShop(t), Rand: rand.New(rand.NewPCG(uint64(seed), 0))}
			g.play()
		})
	}
}

type game struct {
	shop
	*rand.Rand
	sessions []*rig.Session
	judge    string // a clone, in which the merges are real
	compared int
}

func (g *game) play() {
	for _, name := range []string{"lib/a", "lib/b", "lib/sub/c", "app/d", "e"} {
		g.Write(g.Path(g.repo, name), page(name, nil))
	}
	g.commit(g.repo)
	g.judge = g.Clone(g.repo, "judge")
	for range 4 {
		var from []string
		if len(g.sessions) > 0 && g.IntN(3) == 0 {
			from = []string{"--from", pick(g, g.sessions).Branch}
		}
		g.sessions = append(g.sessions, g.start(from...))
		g.work(g.sessions[len(g.sessions)-1].Workspace)
		if g.IntN(4) == 0 {
			g.change(g.repo)
			g.commitAll(g.repo)
		}
	}
	for range 2 {
		g.compare()
		g.work(pick(g, g.sessions).Workspace)
		landed := pick(g, g.sessions)
		g.commitAll(landed.Workspace)
		g.In(g.repo).Exec("git", "merge", "--no-edit", landed.Branch)
		g.Git(g.repo, "reset", "-q", "--hard")
	}
	g.compare()
	g.T.Logf("%d conflicts", g.compared)
}

func pick[T any](g *game, from []T) T { return from[g.IntN(len(from))] }

func (g *game) commitAll(dir string) {
	g.Git(dir, "add", "--all")
	g.Git(dir, "commit", "-q", "--allow-empty", "-m", fmt.Sprint("Work ", g.Int()))
}

func (g *game) work(dir string) {
	for range 1 + g.IntN(3) {
		if g.change(dir); g.IntN(3) == 0 {
			g.commitAll(dir)
		}
	}
}

// change makes one change of a random kind. One that the files do not allow is left out. No text is
// written twice: multichat merge would take that for work that main has taken in, which git merge does not know of.
func (g *game) change(dir string) {
	files := slices.DeleteFunc(g.list(dir), func(name string) bool {
		return strings.HasPrefix(name, ".git") || name == "README.md" || name == "page.txt"
	})
	if len(files) == 0 {
		return
	}
	file, fresh := filepath.Join(dir, pick(g, files)), filepath.Join(dir, pick(g, []string{"x", "x/y", "lib/new", "app/new", "lib/sub/new"}))
	free := !g.Exists(fresh) && os.MkdirAll(filepath.Dir(fresh), 0o755) == nil
	switch kind := g.IntN(8); {
	case kind == 0:
		rig.Must(g.T, os.Remove(file))
	case kind == 1 && free:
		rig.Must(g.T, os.Rename(file, fresh))
	case kind == 2 || kind == 3:
		_ = os.Rename(filepath.Join(dir, pick(g, []string{"lib", "app", "lib/sub"})), filepath.Join(dir, pick(g, []string{"core", "pkg"})))
	case kind <= 5 && free:
		g.Write(fresh, page(fmt.Sprint("new ", g.Int()), nil))
	default:
		lines := strings.Split(g.Read(file), "\n")
		lines[pick(g, []int{1, 20})] = fmt.Sprint("edit ", g.Int())
		g.Write(file, strings.Join(lines, "\n"))
	}
}

// commitOf is a commit of a session's files, which the judge has.
func (g *game) commitOf(session *rig.Session) string {
	g.Git(g.judge, "fetch", "-q", g.repo, session.Branch)
	index := g.With("GIT_INDEX_FILE="+g.Path("index"), "GIT_DIR="+g.Path(g.judge, ".git"), "GIT_WORK_TREE="+session.Workspace)
	index.Git(session.Workspace, "add", "--all")
	tree := index.Git(session.Workspace, "write-tree")
	rig.Must(g.T, os.Remove(g.Path("index")))
	g.await(session.ID, tree, func(r row) string { return r.Git.Tree })
	return g.Git(g.judge, "commit-tree", tree, "-p", "FETCH_HEAD", "-m", session.ID)
}

var movedAside = regexp.MustCompile(`~.*`)

// merge runs git merge, and gives its commit or else its conflicts.
func (g *game) merge(into, other string) (commit string, conflicts []string) {
	g.Git(g.judge, "reset", "-q", "--hard", into)
	if g.In(g.judge).Exec("git", "merge", "-q", "--no-edit", other).Code == 0 {
		return g.Git(g.judge, "rev-parse", "HEAD"), nil
	}
	conflicts = strings.Fields(movedAside.ReplaceAllString(g.Git(g.judge, "diff", "--name-only", "--diff-filter=U"), ""))
	slices.Sort(conflicts)
	g.compared++
	return "", slices.Compact(conflicts)
}

// with is what a row foresees with one party.
func with(party string) func(row) string {
	return func(r row) string {
		for _, c := range r.Conflicts {
			if c.With == party {
				return fmt.Sprint(c.Files)
			}
		}
		return "none"
	}
}

func verdict(commit string, conflicts []string) string {
	if commit != "" {
		return "none"
	}
	return fmt.Sprint(conflicts)
}

// compare lands each session on main, and then each other one after it.
func (g *game) compare() {
	g.Git(g.judge, "fetch", "-q", g.repo, "main")
	tip := g.Git(g.judge, "rev-parse", "FETCH_HEAD")
	var commits, landed []string
	for _, session := range g.sessions {
		commit := g.commitOf(session)
		merged, conflicts := g.merge(tip, commit)
		commits, landed = append(commits, commit), append(landed, merged)
		g.await(session.ID, verdict(merged, conflicts), with(main))
	}
	for i, one := range g.sessions {
		for j, other := range g.sessions[:i] {
			if landed[i] != "" && landed[j] != "" { // or else it cannot be landed as it is
				want := verdict(g.merge(landed[i], commits[j]))
				g.await(one.ID, want, with(other.ID))
				g.await(other.ID, want, with(one.ID))
			}
		}
	}
}

// Package conflicts holds what status foresees to what Git then does.
package conflicts

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"multichat/test/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

// row is declared apart from the product's type, so that renaming a promised field fails a test.
type row struct {
	ID, CanonicalRef, ConflictsUnknown string
	Merged                             bool
	Warnings                           []string
	Conflicts                          []struct {
		With  string
		Files []string
	}
	Git struct {
		Summary, Tree, Head string
		Ahead               int
	}
}

// shop is a repository whose sessions hear of a change only by its file events.
type shop struct {
	*rig.World
	repo string
}

// newShop is left out of a short run, as under Wine, where each start of Git is slow.
func newShop(t *testing.T) shop {
	if testing.Short() {
		t.Skip("it runs Git hundreds of times")
	}
	return newShopEverywhere(t)
}

func newShopEverywhere(t *testing.T) shop {
	t.Parallel()
	w := rig.New(t)
	w.Set("maintenanceRefreshSeconds", 600)
	w.Set("autoCleanSafeWorktrees", false)
	s := shop{w, w.Repo("shop")}
	w.Commit(s.repo, "page.txt", page("page", nil))
	return s
}

// page is a file of 30 lines, with some replaced.
func page(name string, lines map[int]string) string {
	var text strings.Builder
	for i := range 30 {
		if line, ok := lines[i]; ok {
			fmt.Fprintln(&text, line)
		} else {
			fmt.Fprintf(&text, "line %d of %s\n", i, name)
		}
	}
	return text.String()
}

func (s shop) start(args ...string) *rig.Session {
	s.T.Helper()
	return s.In(s.repo).Session(args...)
}

func (s shop) row(id string) row {
	s.T.Helper()
	var status struct{ Sessions []row }
	s.Run("status", "--json").OK().JSON(&status)
	if i := slices.IndexFunc(status.Sessions, func(r row) bool { return r.ID == id }); i >= 0 {
		return status.Sessions[i]
	}
	return row{}
}

// await waits until a part of a session's row is as wanted.
func (s shop) await(id, want string, part func(row) string) row {
	s.T.Helper()
	for deadline := time.Now().Add(rig.Patience); ; time.Sleep(20 * time.Millisecond) {
		r := s.row(id)
		if part(r) == want {
			return r
		}
		if time.Now().After(deadline) {
			text, _ := json.Marshal(r)
			s.T.Fatalf("gave up waiting for %q, and last saw %q in %s", want, part(r), text)
		}
	}
}

const main = "refs/heads/main"

// foreseen is a row's conflicts, as "WITH: FILE FILE; …", sorted.
func foreseen(r row) string {
	var all []string
	for _, c := range r.Conflicts {
		all = append(all, c.With+": "+strings.Join(c.Files, " "))
	}
	slices.Sort(all)
	return strings.Join(all, "; ")
}

func warnings(r row) string { return strings.Join(r.Warnings, "; ") }

func standing(r row) string { return fmt.Sprintf("merged %v, ahead %d", r.Merged, r.Git.Ahead) }

// seen waits until the session has seen its files, and gives the row that it has then.
func (s shop) seen(session *rig.Session) row {
	s.T.Helper()
	s.awaitTree(session.ID, session.Workspace)
	s.await(session.ID, s.Git(session.Workspace, "rev-parse", "HEAD"), func(r row) string { return r.Git.Head })
	return s.await(session.ID, "", func(r row) string { return r.ConflictsUnknown })
}

// edit changes one line of page.txt, with no command in the session.
func (s shop) edit(dir string, line int, text string) {
	s.T.Helper()
	path := s.Path(dir, "page.txt")
	lines := strings.Split(s.Read(path), "\n")
	lines[line] = text
	s.Write(path, strings.Join(lines, "\n"))
}

func (s shop) commit(dir string) {
	s.T.Helper()
	s.Git(dir, "add", "--all")
	s.Git(dir, "commit", "-qm", "Work")
}

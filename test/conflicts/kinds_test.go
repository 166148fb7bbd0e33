package conflicts

import (
	"os"
	"testing"

	"multichat/test/rig"
)

// Few of these share a path, so each is also a test of which sessions are merged at all.
func TestEachKindOfConflictIsForeseen(t *testing.T) {
	s := newShop(t)
	for _, name := range []string{"lib/a", "lib/b"} {
		s.Write(s.Path(s.repo, name), page(name, nil))
	}
	s.commit(s.repo)
	one, two := s.start(), s.start()
	type change func(dir string)
	write := func(name string) change { return func(dir string) { s.Write(s.Path(dir, name), dir+"\n") } }
	edit := func(dir string) { s.edit(dir, 1, dir) }
	move := func(from, to string) change {
		return func(dir string) { rig.Must(t, os.Rename(s.Path(dir, from), s.Path(dir, to))) }
	}
	both := func(a, b change) change { return func(dir string) { a(dir); b(dir) } }
	for _, c := range []struct {
		kind     string
		one, two change
		want     string
	}{
		{"add and add", write("x"), write("x"), "[x]"},
		{"rename and edit", move("page.txt", "x"), edit, "none"},
		{"rename with an edit, and edit", both(edit, move("page.txt", "x")), edit, "[x]"},
		{"rename and rename", move("page.txt", "x"), move("page.txt", "y"), "[page.txt x y]"},
		{"delete and edit", func(dir string) { rig.Must(t, os.Remove(s.Path(dir, "page.txt"))) }, edit, "[page.txt]"},
		{"folder and file", write("x/y"), write("x"), "[x]"},
		{"a folder's rename, and a new file in it", move("lib", "core"), write("lib/new"), "[core/new]"},
		{"a folder's split, and a new file in it", both(move("lib/a", "docs/a"), both(move("lib", "core"), write("z"))), write("lib/new"), "[]"},
	} {
		t.Log(c.kind)
		for _, session := range []*rig.Session{one, two} {
			s.Git(session.Workspace, "reset", "-q", "--hard")
			s.Git(session.Workspace, "clean", "-qdf")
			rig.Must(t, os.Mkdir(s.Path(session.Workspace, "docs"), 0o755))
		}
		c.one(one.Workspace)
		c.two(two.Workspace)
		s.seen(one)
		s.seen(two)
		s.await(one.ID, c.want, with(two.ID))
		s.await(two.ID, c.want, with(one.ID))
	}
}

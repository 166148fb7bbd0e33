package check

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"multichat/engine/plain"
	"multichat/engine/state"
	"multichat/gitops"
)

// untidied is a check with Order.Tidy, from its start until its files have been moved. It is on record, for when it is killed.
type untidied struct {
	Job   int        `json:"job"`
	Head  gitops.SHA `json:"head"`
	Own   []string   `json:"own"`   // the paths that had changed before it
	Until time.Time  `json:"until"` // it wrote nothing later
}

func (c *checker) untidiedPath() string { return filepath.Join(c.host.Folder(), "check-untidied.json") }

func (c *checker) noteUntidied(r run) {
	const slack = time.Minute
	note := untidied{Job: r.job.Job().Number, Head: r.before.head, Until: time.Now().Add(r.Limit + slack)}
	for path := range r.before.changes {
		note.Own = append(note.Own, path)
	}
	_ = state.Write(c.untidiedPath(), note) // without it, its files stay where they are
}

// tidy moves the new files of the latest such check to the session's folder, unless the session has been at work since.
// It deletes none, since a person may have made one just then.
func (c *checker) tidy(ctx context.Context, rested bool, out io.Writer) {
	var note untidied
	if state.Read(c.untidiedPath(), &note) != nil {
		return
	}
	now, err := c.look(ctx)
	if ctx.Err() != nil { // the session is ending, so its next owner does this
		return
	}
	if state.Remove(c.untidiedPath()) != nil || err != nil || !rested || now.head != note.Head {
		return
	}
	// If a file has gone meanwhile, a new one may be that very file under another name.
	for _, path := range note.Own {
		if _, still := now.changes[path]; !still {
			return
		}
		delete(now.changes, path)
	}
	for _, change := range now.changes {
		if change.New == (gitops.Version{}) {
			return
		}
	}
	output, _ := files{}.compare(now, nil)
	top, aside := c.host.Record().Workspace.Path, filepath.Join(asideIn(c.host.Folder()), strconv.Itoa(note.Job))
	var moved []string
	for _, file := range output {
		from, to := filepath.Join(top, file), filepath.Join(aside, file)
		if info, err := os.Lstat(from); err == nil && !info.ModTime().After(note.Until) && os.MkdirAll(filepath.Dir(to), 0o700) == nil && state.Rename(from, to) == nil {
			moved = append(moved, file)
		}
	}
	if moved != nil {
		fmt.Fprintf(out, "multichat: files that Git does not ignore appeared during the check. They were moved to %s:%s\n", aside, plain.Listed(moved))
	}
}

func asideIn(folder string) string { return filepath.Join(folder, "check-output") }

// Aside is the files that have been moved out of a session's work.
type Aside struct {
	Folder string   `json:"folder"` // it has one for each check
	Paths  []string `json:"paths"`  // the first few
}

// AsideOf is nil if the session with that folder has none.
func AsideOf(folder string) *Aside {
	const most = 20
	aside := Aside{Folder: asideIn(folder)}
	_ = fs.WalkDir(os.DirFS(aside.Folder), ".", func(path string, entry fs.DirEntry, err error) error { // most have none
		if _, file, _ := strings.Cut(path, "/"); err == nil && !entry.IsDir() && !slices.Contains(aside.Paths, file) {
			aside.Paths = append(aside.Paths, file)
		}
		if len(aside.Paths) == most {
			return fs.SkipAll
		}
		return err
	})
	if aside.Paths == nil {
		return nil
	}
	return &aside
}

package gitops

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Rescue is a folder of refs that keeps git gc from what a removed worktree needs.
type Rescue struct {
	CommonDir string
	Name      string
}

// Prefix is what the refs' names begin with.
func (r Rescue) Prefix() string { return "refs/multichat/rescue/" + r.Name + "/" }

// Pins are what to keep. Any field may be empty.
type Pins struct {
	Base, Head, Tip SHA
	Branch          Branch // for its reflog
	AdminDir        string // for its reflog, its index, and whatever was under way there
}

// Pin makes the refs. It may be repeated.
func (r Rescue) Pin(ctx context.Context, pins Pins) error {
	git := Bare(r.CommonDir).WithEnv("GIT_NO_REPLACE_OBJECTS=1")
	refs := map[string]SHA{"base": pins.Base, "head": pins.Head, "branch": pins.Tip}
	mentioned := []string{string(pins.Head), string(pins.Tip)}
	var loose []string // lines for git mktree
	if pins.Tip != "" {
		log, err := git.run(ctx, "rev-list", "--walk-reflogs", string(pins.Branch.Ref()), "--")
		if err != nil {
			return err
		}
		mentioned = append(mentioned, strings.Fields(log)...)
	}
	if pins.AdminDir != "" {
		names, err := mentions(ctx, pins)
		if err != nil {
			return err
		}
		mentioned = append(mentioned, names...)
		if refs["index"], names, err = pinIndex(ctx, pins); err != nil {
			return err
		}
		mentioned = append(mentioned, names...)
	}
	kinds, err := git.Kinds(ctx, mentioned)
	if err != nil {
		return err
	}
	var commits []SHA
	for sha, kind := range kinds {
		switch kind {
		case "commit":
			commits = append(commits, sha)
		case "tag":
			refs["tag-"+string(sha)] = sha
		case "tree":
			loose = append(loose, fmt.Sprintf("040000 tree %s\t%[1]s\n", sha))
		default:
			loose = append(loose, fmt.Sprintf("100644 blob %s\t%[1]s\n", sha))
		}
	}
	tips, err := git.tips(ctx, commits, pins.Base, pins.Head, pins.Tip)
	if err != nil {
		return err
	}
	for _, tip := range tips {
		refs["reflog-"+tip.Short()] = tip
	}
	if len(loose) > 0 {
		tree, err := git.withInput(strings.Join(loose, "")).run(ctx, "mktree")
		if err != nil {
			return err
		}
		if refs["objects"], err = git.keep(ctx, SHA(tree), "Conflict stages and other objects of a removed worktree"); err != nil {
			return err
		}
	}
	var updates strings.Builder
	for name, sha := range refs {
		if sha != "" {
			fmt.Fprintf(&updates, "update %s%s %s\n", r.Prefix(), name, sha)
		}
	}
	return r.update(ctx, updates.String())
}

// Drop deletes the refs.
func (r Rescue) Drop(ctx context.Context) error {
	deletions, err := Bare(r.CommonDir).run(ctx, "for-each-ref", "--format=delete %(refname)", r.Prefix())
	if err == nil && deletions != "" {
		err = r.update(ctx, deletions+"\n")
	}
	_ = os.Remove(filepath.Join(r.CommonDir, r.Prefix()))
	return err
}

func (r Rescue) update(ctx context.Context, commands string) error {
	// The caller has the only right to these refs, so a lock on one is a dead process's.
	dir := filepath.Join(r.CommonDir, r.Prefix())
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), ".lock") {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
	_, err := Bare(r.CommonDir).withInput(commands).run(ctx, "-c", "core.fsync=reference", "update-ref", "--no-deref", "--stdin")
	return err
}

var objectName = regexp.MustCompile(`\b[0-9a-f]{40}(?:[0-9a-f]{24})?\b`)

// mentions lists what an admin folder names. Reading its files finds the state
// of any command that was under way; asking Git finds what reftable holds.
func mentions(ctx context.Context, pins Pins) ([]string, error) {
	git := Bare(pins.AdminDir)
	out, err := git.run(ctx, "for-each-ref", "--format=%(objectname)", "refs/worktree", "refs/bisect", "refs/rewritten")
	if err == nil && pins.Head != "" {
		var log string
		log, err = git.run(ctx, "rev-list", "--walk-reflogs", "HEAD", "--")
		out += "\n" + log
	}
	if err != nil {
		return nil, err
	}
	names := strings.Fields(out)
	if _, err := os.Stat(filepath.Join(pins.AdminDir, "reftable")); err == nil {
		for _, name := range []string{"ORIG_HEAD", "REBASE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "MERGE_AUTOSTASH", "AUTO_MERGE"} {
			sha, _ := git.run(ctx, "rev-parse", "--verify", "--quiet", name)
			names = append(names, sha)
		}
	}
	err = filepath.WalkDir(pins.AdminDir, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case path == filepath.Join(pins.AdminDir, "modules"): // whole repositories, which move with the folder
			return fs.SkipDir
		case !entry.Type().IsRegular() || strings.Contains(entry.Name(), "index") || entry.Name() == "FETCH_HEAD":
			return nil
		}
		text, err := os.ReadFile(path)
		names = append(names, objectName.FindAllString(string(text), -1)...)
		return err
	})
	return names, err
}

// pinIndex makes a commit of what is staged, unless HEAD has just that, and
// lists the index's objects that no tree can hold.
func pinIndex(ctx context.Context, pins Pins) (commit SHA, others []string, err error) {
	git := Bare(pins.AdminDir)
	index, err := git.Index(ctx)
	if err != nil {
		return "", nil, err
	}
	resolved, err := git.listIndex(ctx, "--resolve-undo")
	if err != nil {
		return "", nil, err
	}
	var conflicts []string
	for i, entry := range slices.Concat(index, resolved) {
		// What git add -N has marked is an empty file that write-tree leaves out.
		isEmpty := strings.HasPrefix(string(entry.Object), "e69de29bb2") || strings.HasPrefix(string(entry.Object), "473a0f4c3b")
		if (entry.Conflict || isEmpty) && !entry.IsSubmodule() {
			others = append(others, string(entry.Object))
		}
		if entry.Conflict && i < len(index) {
			conflicts = append(conflicts, entry.Path)
		}
	}
	s, err := git.scratch()
	if err != nil {
		return "", nil, err
	}
	defer s.Close()
	if err := errors.Join(s.copyIndex(pins.AdminDir), s.updateIndex(ctx, conflicts, "--force-remove")); err != nil {
		return "", nil, err
	}
	tree, err := s.edit(ctx, "", "-c", "core.fsync=loose-object", "write-tree")
	if err != nil {
		return "", nil, err
	}
	var parents []SHA
	if pins.Head != "" {
		if committed, err := git.Tree(ctx, pins.Head); err != nil || committed == SHA(tree) {
			return "", others, err
		}
		parents = []SHA{pins.Head}
	}
	commit, err = git.keep(ctx, SHA(tree), "The index of a removed worktree", parents...)
	return commit, others, err
}

// keep wraps a tree in a commit, which is what other tools expect of a ref.
func (g Git) keep(ctx context.Context, tree SHA, message string, parents ...SHA) (SHA, error) {
	return g.WithEnv("GIT_AUTHOR_NAME=MultiChat", "GIT_AUTHOR_EMAIL=multichat@localhost", "GIT_COMMITTER_NAME=MultiChat", "GIT_COMMITTER_EMAIL=multichat@localhost").
		CommitTree(ctx, tree, message+"\n", false, parents...)
}

// tips is the fewest of the commits from which, with the known ones, all can be reached.
func (g Git) tips(ctx context.Context, commits []SHA, known ...SHA) ([]SHA, error) {
	var input strings.Builder
	for _, sha := range commits {
		fmt.Fprintln(&input, sha)
	}
	for _, sha := range known {
		if sha != "" {
			fmt.Fprintln(&input, "^"+sha)
		}
	}
	out, err := g.withInput(input.String()).run(ctx, "rev-list", "--topo-order", "--parents", "--stdin")
	var tips []SHA
	reached := map[string]bool{}
	for line := range strings.Lines(out) {
		fields := strings.Fields(line)
		if !reached[fields[0]] {
			tips = append(tips, SHA(fields[0]))
		}
		for _, parent := range fields[1:] {
			reached[parent] = true
		}
	}
	return tips, err
}

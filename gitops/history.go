package gitops

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
)

// Logged is a commit in a history.
type Logged struct {
	SHA     SHA
	Tree    SHA
	Parents []SHA
	Message string
}

// Log lists the commits of the tips that floor has not, parents first.
func (g Git) Log(ctx context.Context, floor SHA, tips ...SHA) ([]Logged, error) {
	input := "^" + string(floor) + "\n"
	for _, tip := range tips {
		input += string(tip) + "\n"
	}
	out, err := g.withInput(input).run(ctx, "rev-list", "--topo-order", "--reverse", "--no-commit-header", "--encoding=UTF-8", "--format=%H %T %P%n%B%x00", "--stdin")
	var log []Logged
	for _, text := range splitNUL(out) {
		line, message, _ := strings.Cut(strings.TrimPrefix(text, "\n"), "\n")
		var names []SHA
		for name := range strings.FieldsSeq(line) {
			names = append(names, SHA(name))
		}
		if len(names) < 2 {
			return nil, errors.Join(err, fmt.Errorf("git rev-list printed an unknown line: %q", line))
		}
		log = append(log, Logged{SHA: names[0], Tree: names[1], Parents: names[2:], Message: message})
	}
	return log, err
}

// Visit is a commit that a branch was at, and Git's words for how it came there.
type Visit struct {
	SHA SHA
	How string
}

// Reflog lists where a branch has been, newest first.
func (g Git) Reflog(ctx context.Context, branch Branch) ([]Visit, error) {
	out, err := g.run(ctx, "log", "--walk-reflogs", "--ignore-missing", "--no-show-signature", "--format=%H %gs", string(branch.Ref()), "--")
	var visits []Visit
	for line := range strings.Lines(out) {
		name, how, _ := strings.Cut(strings.TrimSpace(line), " ")
		if sha, ok := ParseSHA(name); ok {
			visits = append(visits, Visit{sha, how})
		}
	}
	return visits, err
}

// Version is a file as a tree has it, and is zero where the tree has none.
type Version struct {
	Mode   string
	Object SHA
}

// IsFile reports whether there is a file or a link, and not a submodule or nothing.
func (v Version) IsFile() bool { return v.Mode != "" && v.Mode != "160000" }

// Change is what became of one path.
type Change struct{ Old, New Version }

// Step is the way from one commit to another.
type Step struct{ From, To SHA }

func stepLines(steps []Step) string {
	var input strings.Builder
	for _, step := range steps {
		fmt.Fprintln(&input, step.To, step.From)
	}
	return input.String()
}

// Changes gives the paths that each step changes.
func (g Git) Changes(ctx context.Context, steps ...Step) ([]map[string]Change, error) {
	if len(steps) == 0 {
		return nil, nil
	}
	out, err := g.withInput(stepLines(steps)).run(ctx, "diff-tree", "--stdin", "--always", "-r", "-z", "--no-renames", "--ignore-submodules=none")
	all := parseChanges(out)
	if err == nil && len(all) != len(steps) {
		err = fmt.Errorf("git diff-tree compared %d of %d commits", len(all), len(steps))
	}
	return all, err
}

func parseChanges(out string) []map[string]Change {
	var all []map[string]Change
	words := splitNUL(out)
	for i := 0; i < len(words); i++ {
		if fields := strings.Fields(words[i]); len(fields) != 5 {
			all = append(all, map[string]Change{})
		} else if i++; i < len(words) && len(all) > 0 {
			all[len(all)-1][words[i]] = Change{version(fields[0][1:], fields[2]), version(fields[1], fields[3])}
		}
	}
	return all
}

func version(mode, object string) Version {
	if mode == "000000" {
		return Version{}
	}
	return Version{mode, SHA(object)}
}

// ChangedFiles is Changes for one step.
func (g Git) ChangedFiles(ctx context.Context, from, to SHA) (map[string]Change, error) {
	all, err := g.Changes(ctx, Step{from, to})
	if err != nil {
		return nil, err
	}
	return all[0], nil
}

// Differing lists the paths in which two trees differ.
func (g Git) Differing(ctx context.Context, a, b SHA) ([]string, error) {
	out, err := g.run(ctx, "diff-tree", "-r", "-z", "--name-only", "--no-renames", "--ignore-submodules=none", string(a), string(b), "--")
	return splitNUL(out), err
}

// Renamed lists the old and the new name of each file that a step moves.
func (g Git) Renamed(ctx context.Context, step Step) (names [][2]string, err error) {
	out, err := g.run(ctx, "diff-tree", "-r", "-z", "--find-renames", "--diff-filter=R", "--name-status", string(step.From), string(step.To), "--")
	for words := splitNUL(out); len(words) >= 3; words = words[3:] {
		names = append(names, [2]string(words[1:3]))
	}
	return names, err
}

// MergeBase is the best common ancestor; empty if the histories are unrelated.
func (g Git) MergeBase(ctx context.Context, a, b SHA) (SHA, error) {
	out, err := g.run(ctx, "merge-base", string(a), string(b))
	if exitedWith(err, 1) {
		return "", nil
	}
	return SHA(out), err
}

// Latest is those of the commits that are no ancestor of another.
func (g Git) Latest(ctx context.Context, commits []SHA) (latest []SHA, err error) {
	args := []string{"merge-base", "--independent"}
	for _, commit := range commits {
		args = append(args, string(commit))
	}
	out, err := g.run(ctx, args...)
	for name := range strings.FieldsSeq(out) {
		latest = append(latest, SHA(name))
	}
	return latest, err
}

// read hands git's output to consume as it comes.
func (g Git) read(ctx context.Context, consume func(*bufio.Reader) error, args ...string) error {
	reader, writer := io.Pipe()
	done := make(chan error)
	go func() {
		err := g.stream(ctx, writer, args...)
		writer.CloseWithError(err)
		done <- err
	}()
	err := consume(bufio.NewReader(reader))
	if err == nil {
		_, err = io.Copy(io.Discard, reader)
	}
	reader.Close()
	if ended := <-done; err == nil {
		return ended
	}
	return err
}

func ignoreEOF(err error) error {
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

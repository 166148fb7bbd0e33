package gitops

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Ground is the commits of others on which work was done: the base, or what has been
// merged or rebased on since. Where there are several, the work was done on their merge.
type Ground []SHA

// A lineage is a worktree's commits since its base, and whose each is.
type lineage struct {
	base    SHA
	heads   []SHA // HEAD, and in the middle of a merge what is being merged
	targets []SHA
	commits []Logged // parents first
	parents map[SHA][]SHA
	own     map[SHA]bool
	taken   map[SHA]bool // a target has it
	rebased bool
}

// Git does not translate these words of the reflog.
var (
	madeHere = regexp.MustCompile(`^(commit|revert|cherry-pick|am)\b|: Merge made by |^[^:]*\((pick|reword|edit|squash|fixup|continue|merge)\): `)
	picked   = regexp.MustCompile(`^[^:]*\((pick|continue)\): `)
	rebasing = regexp.MustCompile(`^[^:]*\(start\): `)
)

func (g Git) lineage(ctx context.Context, d Diff) (l lineage, err error) {
	l = lineage{base: d.Base, parents: map[SHA][]SHA{}, own: map[SHA]bool{}, taken: map[SHA]bool{}}
	head := d.Head
	if head == "" && len(d.Targets) > 0 {
		head, err = OrNone(g.Commit(ctx, "HEAD"))
	}
	if err != nil || head == "" || len(d.Targets) == 0 {
		return l, err
	}
	l.heads = []SHA{head}
	merging, _ := os.ReadFile(filepath.Join(d.AdminDir, "MERGE_HEAD")) // a file, with reftable too
	for name := range strings.FieldsSeq(string(merging)) {
		if sha, ok := ParseSHA(name); ok {
			l.heads = append(l.heads, sha)
		}
	}
	if slices.Equal(l.heads, []SHA{d.Base}) {
		return l, nil
	}
	for _, ref := range d.Targets {
		if tip, _ := g.Tip(ctx, d.CommonDir, ref, d.Base); tip != "" { // it may not exist, or no longer
			l.targets = append(l.targets, tip)
		}
	}
	if l.commits, err = g.Log(ctx, d.Base, l.heads...); err != nil {
		return l, err
	}
	return l, l.attribute(ctx, g, g.visits(ctx, d.AdminDir))
}

// attribute finds the worktree's own commits. Those that a target has taken in are still its own.
func (l *lineage) attribute(ctx context.Context, g Git, visits []Visit) error {
	apart, err := g.listed(ctx, "%H", l.heads, append([]SHA{l.base}, l.targets...))
	if err != nil {
		return err
	}
	made, picks := map[SHA]bool{}, map[SHA]bool{}
	for _, v := range visits {
		made[v.SHA] = made[v.SHA] || madeHere.MatchString(v.How)
		picks[v.SHA] = picks[v.SHA] || picked.MatchString(v.How)
		l.rebased = l.rebased || rebasing.MatchString(v.How)
	}
	if len(visits) == 0 { // with no reflog, what a target has only by a merge counts as made here
		mainline, err := g.listed(ctx, "%H", l.targets, []SHA{l.base}, "--first-parent")
		if err != nil {
			return err
		}
		for _, c := range l.commits {
			made[c.SHA] = mainline[c.SHA] == ""
		}
	}
	copies, err := l.copiesOfBase(ctx, g)
	for _, c := range l.commits {
		l.parents[c.SHA], l.taken[c.SHA] = c.Parents, apart[c.SHA] == ""
		mergedIn := len(c.Parents) > 1 && l.own[c.Parents[0]] // as sync does, in words of its own
		l.own[c.SHA] = (!l.taken[c.SHA] || made[c.SHA] || mergedIn) && (!picks[c.SHA] || !copies[c.SHA])
	}
	return err
}

// copiesOfBase finds what a rebase has made of the base's own commits, as when the base was another session's branch.
func (l *lineage) copiesOfBase(ctx context.Context, g Git) (map[SHA]bool, error) {
	if !l.rebased {
		return nil, nil
	}
	const kept = "%at %ae %s" // by a rebase
	left, err := g.listed(ctx, kept, []SHA{l.base}, l.heads)
	if err != nil || len(left) == 0 {
		return nil, err
	}
	originals, copies := map[string]bool{}, map[SHA]bool{}
	for _, mark := range left {
		originals[mark] = true
	}
	marks, err := g.listed(ctx, kept, l.heads, []SHA{l.base})
	for sha, mark := range marks {
		copies[sha] = originals[mark]
	}
	return copies, err
}

// listed formats each commit of the tips that none of the floors has.
func (g Git) listed(ctx context.Context, format string, tips, floors []SHA, flags ...string) (map[SHA]string, error) {
	args := append([]string{"rev-list", "--no-commit-header", "--format=%H " + format}, flags...)
	for _, tip := range tips {
		args = append(args, string(tip))
	}
	for _, floor := range floors {
		args = append(args, "^"+string(floor))
	}
	out, err := g.run(ctx, append(args, "--")...)
	commits := map[SHA]string{}
	for line := range strings.Lines(out) {
		name, text, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		commits[SHA(name)] = text
	}
	return commits, err
}

// visits is where HEAD has been. Git will not tell once the branch is gone, as it is in the trash, so the file comes first.
func (g Git) visits(ctx context.Context, adminDir string) (visits []Visit) {
	log, err := os.ReadFile(filepath.Join(adminDir, "logs", "HEAD"))
	text := string(log)
	if err != nil {
		text, _ = g.run(ctx, "log", "--walk-reflogs", "--no-show-signature", "--format=- %H -%x09%gs", "HEAD", "--")
	}
	for line := range strings.Lines(text) {
		move, how, _ := strings.Cut(line, "\t")
		if words := strings.Fields(move); len(words) > 1 {
			visits = append(visits, Visit{SHA(words[1]), how})
		}
	}
	return visits
}

// ground is the newest of the others' commits that the heads lead to.
func (l lineage) ground(ctx context.Context, g Git, heads ...SHA) (ground Ground, err error) {
	seen, newer := map[SHA]bool{}, false
	for next := slices.Clone(heads); len(next) > 0; next = next[1:] {
		switch sha := next[0]; {
		case seen[sha]:
		case l.own[sha]:
			next = append(next, l.parents[sha]...)
		default:
			_, sinceBase := l.parents[sha]
			ground, newer = append(ground, sha), newer || sinceBase
		}
		seen[next[0]] = true
	}
	switch {
	case len(ground) == 0 || !newer && !l.rebased: // to amend the base, or reset past it, is work too
		return Ground{l.base}, nil
	case len(ground) == 1:
		return ground, nil
	}
	return g.Latest(ctx, ground)
}

// lastWork is the newest own commit that is no merge, if there is one.
func (l lineage) lastWork() (Logged, bool) {
	for _, c := range slices.Backward(l.commits) {
		if l.own[c.SHA] && len(c.Parents) == 1 {
			return c, true
		}
	}
	return Logged{}, false
}

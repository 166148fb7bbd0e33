package review

import (
	"context"
	"slices"

	tea "charm.land/bubbletea/v2"

	"multichat/engine/ops"
	"multichat/engine/review"
	"multichat/engine/session"
	"multichat/gitops"
	"multichat/tui/kit"
	"multichat/tui/pane"
)

// DiffAction is the key that opens the diff page.
func DiffAction(c *pane.Context, f session.Facts, possible bool) kit.Action {
	return kit.Bind("d", "diff", "Review all that it changed", func() tea.Cmd { return ShowDiff(c, f) }).When(possible && hasDiff(f))
}

// CompareAction is the same key for two marked sessions. It must come before DiffAction.
func CompareAction(c *pane.Context, marked []session.Facts) kit.Action {
	return kit.Bind("d", "compare", "With two marked, compare their work", func() tea.Cmd {
		return Compare(c, marked[0], marked[1])
	}).When(len(marked) == 2 && hasDiff(marked[0]) && hasDiff(marked[1]))
}

// Compare opens the page of how one session's work differs from another's.
func Compare(c *pane.Context, from, to session.Facts) tea.Cmd {
	return c.Open(newDiffPage(c, from, to))
}

func hasDiff(f session.Facts) bool { return f.BaseSHA != "" && f.Account == "" }

// ShowDiff opens that page.
func ShowDiff(c *pane.Context, f session.Facts) tea.Cmd {
	return c.Open(newDiffPage(c, f, session.Facts{}))
}

// diffPage is a session's own work, or how another's differs from it.
type diffPage struct {
	*pane.Context
	facts, other session.Facts
	feed         kit.Feed[reading]
	sheet        sheetView
	search       search

	before   review.Look // what "since" starts from. It stays put during a visit, so that a reload hides nothing unread
	onlyNew  bool
	changed  map[string]bool // the files that are new since then
	comments review.Comments
	edits    int // counts the changes to them, which a reading that began earlier lacks
}

type reading struct {
	review.Reading
	edits   int
	watched gitops.SHA // the session's files as its row had them when the reading began
}

func newDiffPage(c *pane.Context, f, other session.Facts) *diffPage {
	p := &diffPage{Context: c, facts: f, other: other}
	p.sheet.Sheet, p.search.sheet = &review.Sheet{}, &p.sheet
	p.feed.Still = true // a reading counts as a look, so none may happen behind a dialog
	p.feed.Changed = func(_, now reading) tea.Cmd { return p.accept(now) }
	return p
}

func (p *diffPage) compares() bool { return p.other.ID != "" }

// A diff is gathered once, and again when asked: it must not move under the reader.
func (p *diffPage) Poll() tea.Cmd {
	in, before := ops.In(p.facts.ID), p.before
	live, _ := p.Session(p.facts.ID)
	read := reading{edits: p.edits, watched: live.Git.Tree}
	return p.feed.Poll(p.Window, kit.UntilExpired, func(ctx context.Context) (_ reading, err error) {
		if p.compares() {
			read.All = &review.Sheet{}
			_, err = ops.GetDiff.Run(ctx, p.Home, ops.DiffRequest{InSession: in, Other: string(p.other.ID), Readable: true, Out: read.All})
		} else {
			read.Reading, err = ops.ReadWork.Run(ctx, p.Home, ops.ReadingRequest{InSession: in, Before: before})
		}
		return read, err
	})
}

// accept shows a reading, which only now counts as looked at.
func (p *diffPage) accept(read reading) tea.Cmd {
	if read.edits == p.edits {
		p.comments = read.Comments
	}
	if p.before, p.changed = read.Before, map[string]bool{}; read.Since == nil {
		p.before, p.onlyNew = read.Now, false
	} else {
		for _, file := range read.Since.Files {
			p.changed[file.Path] = true
		}
	}
	if p.show(); p.compares() || !slices.Contains(p.Pages, kit.Part(p)) {
		return nil
	}
	return func() tea.Msg {
		// If it fails, the next visit shows more as new, and never less.
		_, _ = ops.MarkLooked.Run(p.Ctx, p.Home, ops.LookedRequest{InSession: ops.In(p.facts.ID), Look: read.Now})
		return nil
	}
}

// show lays the page out again.
func (p *diffPage) show() {
	sheet := p.feed.Value.All
	if p.onlyNew {
		sheet = p.feed.Value.Since
	}
	p.sheet.set(sheet, p.comments)
	p.search.find()
}

func (p *diffPage) toggleNew() tea.Cmd {
	switch read := p.feed.Value; {
	case read.Since != nil:
		p.onlyNew = !p.onlyNew
		p.show()
		return nil
	case read.Before.At.IsZero():
		return p.Toast.Say(kit.Warn, "This is your first look, so all of it is new.")
	}
	return p.Toast.Say(kit.Warn, "Your last look was too large to keep, or Git no longer has its base.")
}

// overtaken reports whether the session's files have changed since they were read.
func (p *diffPage) overtaken() bool {
	live, _ := p.Session(p.facts.ID)
	read := p.feed.Value
	return !p.compares() && live.Git.Tree != "" && live.Git.Tree != read.watched && live.Git.Tree != read.Now.Tree
}

func (p *diffPage) Edit(key tea.KeyPressMsg) bool { return p.search.edit(key) }
func (p *diffPage) Insert(pasted string)          { p.search.insert(pasted) }

func (p *diffPage) Actions() []kit.Action {
	if p.search.typing {
		return p.search.typingActions()
	}
	own, several, since := !p.compares() && p.feed.Value.All != nil, len(p.sheet.Files) > 1, "since"
	if p.onlyNew {
		since = "all"
	}
	return slices.Concat(p.search.matchActions(), p.commentActions(own), []kit.Action{
		kit.Bind("f", "files", "List the files, and go to one", p.listFiles).When(len(p.sheet.Files) > 0),
		kit.Bind("/", "search", "Search; then n and N go to the matches", kit.Just(p.search.begin)).When(len(p.sheet.Lines) > 0),
		kit.Bind("s", since, "Only what is new since you last looked", p.toggleNew).When(own),
	}, p.workActions(), []kit.Action{
		kit.Bind("n ]", "next file", "Go to the next file", p.sheet.toFile(1)).When(several),
		kit.Bind("N [", "", "Go to the previous file", p.sheet.toFile(-1)).When(several),
		kit.Bind("r f5 ctrl+r", "reload", "Read it again", kit.Just(p.feed.Expire)),
		kit.Bind("enter", "", "", p.choose),
	}, p.sheet.actions())
}

// workActions are those of the session's row that follow a review.
func (p *diffPage) workActions() []kit.Action {
	_, live := p.Session(p.facts.ID)
	landing, _ := p.Landing(p.facts.ID)
	if p.compares() || p.feed.Value.InTrash || !live && landing.Removed && landing.Since.After(p.feed.Value.Now.At) {
		return nil
	}
	c, f := p.Context, p.facts
	var unread []kit.Line
	if p.overtaken() {
		unread = []kit.Line{nil, kit.Warn.Bolder().Of("It has changed since you read it.")}
	}
	return append(LandActions(c, f, f.Worktree),
		CommitAction(c, f, f.Worktree), SyncAction(c, f, f.Worktree), PushAction(c, f, f.Worktree), MergeAction(c, f, f.Worktree, unread...))
}

// choose is Enter, or a click on the row that has the cursor.
func (p *diffPage) choose() tea.Cmd {
	switch r := p.sheet.current(); {
	case r.kind == listedFile:
		p.sheet.openFile(int(r.index))
	case r.kind == moreFiles:
		return p.listFiles()
	case r.kind != nothing && !p.compares():
		return p.askComment()
	}
	return nil
}

package doctor

import (
	"cmp"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"multichat/engine/cleanup"
	"multichat/engine/fault"
	"multichat/engine/state"
)

const (
	inUse    = "IN_USE"
	precious = "the only copy\n"
)

// worktree starts a session in a new repository. If it cannot, claim is not tried.
func (b *bench) worktree(claim literal) (c *chat) {
	if !b.shows("a session starts", mendReport, func() error {
		project, err := b.repository()
		if err == nil {
			c, err = b.startChat(project)
		}
		return err
	}) {
		b.untried(claim)
	}
	return c
}

// cleanUp applies cleanup to the chat's finished session.
func (c *chat) cleanUp() (cleanup.Item, error) {
	var items []cleanup.Item
	if err := c.b.ask(&items, "cleanup --apply", string(c.id)); err != nil || len(items) != 1 {
		return cleanup.Item{}, cmp.Or(err, flawed("cleanup gave %v verdicts for one session", len(items)))
	}
	return items[0], nil
}

// cleanAway is cleanUp of a worktree that must go. A virus scanner may hold one for a moment.
func (c *chat) cleanAway() error {
	for tries := 1; ; tries++ {
		item, err := c.cleanUp()
		if err != nil || item.Code != inUse || tries == 10 {
			return cmp.Or(err, expect(item.Removed && !state.Exists(c.workspace), "cleanup kept the worktree: %v", verdictOf(item)))
		}
		time.Sleep(500 * time.Millisecond)
	}
}

// verdictOf is why cleanup did what it did.
func verdictOf(item cleanup.Item) Words {
	return explain(fault.Failed(item.Code, "%s", cmp.Or(item.Error, item.Reason)))
}

func tryLongPath(b *bench) {
	const claim = "a path past 260 characters is committed and restored"
	c := b.worktree(claim)
	if c == nil {
		return
	}
	deep := strings.Repeat("a-deep-folder-such-as-node_modules-has-many-of/", 6)
	tracked, ignored := filepath.Join(deep, "work.txt"), filepath.Join(deep, ".env")
	whole := func(name string) error {
		return holds(filepath.Join(c.workspace, name), precious, "a file did not come back as it was")
	}
	if b.shows(claim, "Chats cannot commit or clean up deep files. "+mendLongPath, func() error {
		return inTurn(
			func() error {
				return cmp.Or(write(filepath.Join(c.workspace, tracked), precious), write(filepath.Join(c.workspace, ignored), precious))
			},
			c.commitAll,
			c.end,
			func() error { return b.run("merge", string(c.id)) },
			func() error {
				return expect(state.Exists(b.path("project", tracked)), "the file is not in the merged commit")
			},
			c.cleanAway,
			func() error { return b.run("restore", string(c.id)) },
			func() error { return cmp.Or(whole(tracked), whole(ignored)) })
	}) {
		b.ok(claim)
	}
}

// commitAll keeps what git add said, since that may only warn of what it leaves out.
func (c *chat) commitAll() error {
	warning, err := c.do("git add -A")
	if err != nil {
		return flawed("the session's own git add failed%v", quote(cmp.Or(warning, err.Error())))
	}
	if complaint, err := c.do("git commit -q -m Deep"); err != nil {
		return flawed("the session's own Git did not commit it%v", quote(cmp.Or(strings.TrimSpace(warning), complaint, err.Error())))
	}
	return nil
}

func tryLink(b *bench) {
	const claim = "emptying the trash leaves a link's target whole"
	c := b.worktree(claim)
	if c == nil {
		return
	}
	target, link := b.path("shared"), filepath.Join(c.workspace, "node_modules")
	const name = "library.js"
	if !b.shows("one can be made here", "To try it, "+mendTemp+".", func() error {
		return cmp.Or(write(filepath.Join(target, name), precious), linkFolder(target, link), holds(filepath.Join(link, name), precious, "it leads nowhere"))
	}) {
		b.untried(claim)
		return
	}
	if b.shows(claim, "Cleanup may delete files outside a worktree: run multichat config set autoCleanSafeWorktrees false, and take such links out before you clean up. "+mendReport, func() error {
		return inTurn(c.end, c.cleanAway,
			func() error {
				return holds(filepath.Join(target, name), precious, "removing the worktree damaged the target")
			},
			func() error { return b.run("trash empty", "--yes", string(c.id)) },
			func() error {
				return holds(filepath.Join(target, name), precious, "emptying the trash damaged the target")
			})
	}) {
		b.ok(claim)
	}
}

func tryFolderInUse(b *bench) {
	const claim = "a worktree in use is kept, and removed once free"
	c := b.worktree(claim)
	if c == nil {
		return
	}
	file := filepath.Join(c.workspace, ".env")
	kept := func(user literal, named string) error {
		item, err := c.cleanUp()
		return cmp.Or(err,
			expect(!item.Removed, "cleanup moved a worktree to the trash while %v", user),
			expect(item.Code == inUse && strings.Contains(item.Reason, named), "cleanup gave another reason while %v: %v", user, verdictOf(item)),
			holds(file, precious, "a file was lost"))
	}
	asWorkingFolder := func() error {
		cmd := b.command(probeArgs(probeWait, b.path("waiting"))...)
		cmd.Dir = c.workspace
		p, err := b.start(cmd)
		if err != nil {
			return err
		}
		probe, err := b.awaitProbe(b.path("waiting"), p)
		if err != nil {
			return err
		}
		return cmp.Or(kept("a program was working in it", strconv.Itoa(probe.PID)), probe.Kill(), b.finish(p))
	}
	withOpenFile := func() error {
		if !onWindows {
			return nil
		}
		open, err := os.Open(file)
		if err != nil {
			return err
		}
		defer open.Close()
		return kept("a file in it was open", "")
	}
	if b.shows(claim, "Close editors, terminals and servers in a worktree before it is cleaned up; multichat restore brings one back. Keep the home on a local disk.", func() error {
		return inTurn(func() error { return write(file, precious) }, c.end, asWorkingFolder, withOpenFile, c.cleanAway)
	}) {
		b.ok(claim)
	}
}

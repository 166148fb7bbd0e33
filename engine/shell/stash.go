package shell

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"multichat/engine/classify"
	"multichat/engine/fault"
	"multichat/engine/plain"
	"multichat/engine/session"
	paths "multichat/engine/state"
	"multichat/gitops"
)

// A StashUse is a call of git stash by a session, in that session's repository.
// All worktrees share the stash, so the entry on top may be anyone's.
type StashUse struct {
	record session.Record
	ledger string // the file that lists the entries that the session has made
	git    gitops.Call
	args   []string // after "stash"
}

// Git lets no alias hide a command of its own, so these need no look-up.
const commonGitCommands = " add branch cat-file checkout commit config describe diff fetch for-each-ref log ls-files merge " +
	"pull push rebase remote reset restore rev-list rev-parse show status switch symbolic-ref tag version "

// FindStashUse reports whether git's arguments are such a call. folder is the session's.
func FindStashUse(ctx context.Context, record session.Record, folder string, git gitops.Git, args []string) (StashUse, bool) {
	options, command := classify.SplitGit(args)
	call := git.Call(options)
	const mostAliases = 8
	for range mostAliases {
		if len(command) == 0 || command[0] == "stash" || strings.Contains(commonGitCommands, " "+command[0]+" ") {
			break
		}
		command = expandAlias(call.Alias(ctx, command[0]), command[1:])
	}
	if len(command) == 0 || command[0] != "stash" {
		return StashUse{}, false
	}
	dir, err := call.CommonDir(ctx)
	if err != nil || !paths.Same(dir, record.Workspace.Repository) {
		return StashUse{}, false
	}
	return StashUse{record, session.StashLedger(folder), call, command[1:]}, true
}

// expandAlias gives the first git stash of an alias that runs a shell.
func expandAlias(alias string, args []string) []string {
	script, isScript := strings.CutPrefix(alias, "!")
	if alias == "" {
		return nil
	} else if !isScript {
		script = "git " + alias
	}
	for _, arg := range args {
		script += " " + singleQuoted(arg)
	}
	if calls := classify.Line(classify.POSIX, script, classify.Context{}).StashCalls; len(calls) > 0 {
		_, command := classify.SplitGit(calls[0].Args)
		return command
	}
	return append(strings.Fields(alias), args...)
}

func (u StashUse) verb() string {
	if len(u.args) == 0 || slices.Contains(u.args, "-h") || slices.Contains(u.args, "--help") {
		return ""
	}
	return u.args[0]
}

// takes reports whether the call uses or removes entries.
func (u StashUse) takes() bool {
	return slices.Contains([]string{"pop", "apply", "drop", "branch", "clear"}, u.verb())
}

// Reads reports whether the call only looks.
func (u StashUse) Reads() bool { return u.verb() == "list" || u.verb() == "show" }

// Do refuses a call that would take someone else's entry. Otherwise it calls run,
// and notes the entry which that has made.
func (u StashUse) Do(ctx context.Context, run func() error) error {
	before, err := u.git.Stashes(ctx)
	if err == nil && u.takes() {
		err = u.check(ctx, before)
	}
	if err == nil {
		err = run()
	}
	if err != nil || u.takes() {
		return err
	}
	after, err := u.git.Stashes(ctx)
	if err != nil || len(after) <= len(before) {
		return err
	}
	ledger, err := os.OpenFile(u.ledger, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(ledger, after[0].SHA)
	return errors.Join(err, ledger.Close())
}

func (u StashUse) check(ctx context.Context, entries []gitops.Stash) error {
	made, err := os.ReadFile(u.ledger)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	isOwn := func(entry gitops.Stash) bool { return u.record.OwnsStash(entry, made) }
	var own []string
	for n, entry := range entries {
		if isOwn(entry) {
			own = append(own, fmt.Sprintf("stash@{%d}", n))
		}
	}
	for _, n := range u.targets(ctx, entries) {
		if isOwn(entries[n]) {
			continue
		}
		refusal := fault.Failed("STASH_NOT_YOURS", "git stash %s was not run: all worktrees share one stash, and stash@{%d}, made on %s, is not this session's",
			u.verb(), n, plain.Line(string(entries[n].Branch())))
		switch {
		case len(own) == 0:
			return refusal.Next("This session has no entry. If the user has asked for that one, copy it with: git stash apply %s", entries[n].SHA)
		case u.verb() == "clear":
			return refusal.Next("This session's own: %s. Drop each, as in: git stash drop '%s'", strings.Join(own, ", "), own[0])
		}
		return refusal.Next("This session's own: %s. Name the entry, as in: git stash %s '%s'", strings.Join(own, ", "), u.usage(), own[0])
	}
	return nil
}

func (u StashUse) usage() string {
	if u.verb() == "branch" {
		return "branch NAME"
	}
	return u.verb()
}

var objectName = regexp.MustCompile(`^[0-9a-fA-F]{4,}$`)

// targets are the places of the entries that the call takes. An entry that is
// named by its commit was chosen on purpose, and Git does not remove it.
func (u StashUse) targets(ctx context.Context, entries []gitops.Stash) (places []int) {
	operands := slices.DeleteFunc(slices.Clone(u.args[1:]), func(arg string) bool { return strings.HasPrefix(arg, "-") })
	if u.verb() == "branch" && len(operands) > 0 {
		operands = operands[1:]
	}
	name := append(operands, "0")[0]
	place, err := strconv.Atoi(name)
	var named gitops.SHA
	if err != nil && !objectName.MatchString(name) {
		named = u.git.Commit(ctx, name)
	}
	for n, entry := range entries {
		if u.verb() == "clear" || err == nil && n == place || entry.SHA == named {
			places = append(places, n)
		}
	}
	return places
}

// guardStash puts the shim for git on a ready shell's PATH once there is a stash
// to guard: only as a call runs is it known what is on top. A call that goes
// past the PATH is judged now, up to the first that may add an entry.
func (r *runner) guardStash(ctx context.Context, text string, found classify.Result) error {
	repository := r.record.Workspace.Repository
	if repository == "" || !strings.Contains(text, "stash") && !gitops.MayHaveStash(repository) {
		return nil
	}
	if r.main.state.path != r.guardedPath {
		dir, err := r.owner.GitShimFor(r.main.searchPath())
		if err == nil {
			err = r.putFirst(ctx, dir)
		}
		if err != nil {
			return err
		}
		r.guardedPath = r.main.state.path
	}
	for _, call := range found.StashCalls {
		_, command := classify.SplitGit(call.Args)
		if use := (StashUse{args: command[1:]}); use.Reads() {
			continue
		} else if !use.takes() || !call.ByPath {
			break
		}
		if use, ours := FindStashUse(ctx, r.record, r.owner.Folder(), gitops.At(r.main.state.dir), call.Args); ours {
			return use.Do(ctx, func() error { return nil })
		}
	}
	return nil
}

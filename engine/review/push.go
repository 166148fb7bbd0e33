package review

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strings"
	"time"

	"multichat/engine/environ"
	"multichat/engine/fault"
	"multichat/engine/plain"
	"multichat/engine/proc"
	"multichat/engine/session"
	"multichat/gitops"
)

// The failures that a person at a terminal may get past, by signing in or by answering a hook.
const (
	RemoteUnreachable fault.Code = "REMOTE_UNREACHABLE"
	PushFailed        fault.Code = "PUSH_FAILED"
)

// unattendedLimit ends a push that nobody watches, whatever it waits for.
const unattendedLimit = 30 * time.Minute

// PushRequest says how to push a session's branch.
type PushRequest struct {
	Remote      gitops.Remote
	PullRequest bool
	Seen        *PushPlan // if set, what the user agreed to. Another branch or remote is refused
	// Terminal is this process's own, if a person is at it. Git may then ask there, and shows its progress.
	Terminal io.Writer
}

// Pushed is the outcome of a push.
type Pushed struct {
	PushPlan
	Changed     bool         `json:"changed"` // false if the remote had it already
	PullRequest *PullRequest `json:"pullRequest"`
}

// Outcome is the push alone, in a sentence.
func (p Pushed) Outcome() string {
	if !p.Changed {
		return fmt.Sprintf("%s already has %s at %s.", p.Remote, p.Branch, p.Commit.Short())
	}
	return fmt.Sprintf("Pushed %s to %s, at %s.", p.Branch, p.Remote, p.Commit.Short())
}

func (p Pushed) String() string {
	lines := append([]string{p.Outcome()}, p.Warnings()...)
	if p.PullRequest != nil {
		lines = append(lines, p.PullRequest.String())
	}
	return strings.Join(lines, "\n")
}

// Push sends the commits of a session's branch to the remote's branch of the same name. It never forces.
// The session's turn is not kept meanwhile, so the session can work and end.
func (r *Reviewer) Push(ctx context.Context, id session.ID, request PushRequest) (Pushed, error) {
	o, err := r.outgoing(ctx, id, request.Remote)
	if err != nil {
		return Pushed{}, err
	}
	if seen := request.Seen; seen != nil && (seen.Branch != o.plan.Branch || seen.URL != o.plan.URL) {
		return Pushed{}, fault.Refused("PUSH_CHANGED", "that would now push %s to %s", o.plan.Branch, o.plan.URL).Next("Nothing was pushed. Push again if you want that.")
	}
	env, err := r.sessions.Env(o.Record)
	if err != nil {
		return Pushed{}, err
	}
	// The keys that a chat may not read are no secret from the user's own gh, which Git may ask for a password.
	env = environ.WithOwn(env, ghTokens()...)
	if request.Terminal == nil {
		var cancel func()
		ctx, cancel = context.WithTimeoutCause(ctx, unattendedLimit, fault.Failed(PushFailed, "the push had not ended after %s", plain.Duration(unattendedLimit)).
			Next("Run multichat push %s on a terminal, where it has no limit and can ask you.", id))
		defer cancel()
	}
	result := Pushed{PushPlan: o.plan}
	if result.Changed, err = o.send(ctx, env, request.Terminal); err != nil || !request.PullRequest {
		return result, err
	}
	if result.PullRequest, err = o.propose(ctx, env); err != nil && ctx.Err() == nil {
		failure := fault.From(fmt.Errorf("%s is on %s now, but no pull request was opened: %w", result.Branch, result.Remote, err))
		return result, failure.Next("%s", strings.Join(append([]string{failure.Hint}, result.Warnings()...), "\n"))
	}
	return result, err
}

func (o *outgoing) send(ctx context.Context, env []string, terminal io.Writer) (moved bool, _ error) {
	push := gitops.Push{Remote: o.remote, Branch: o.plan.Branch, Commit: o.head, Attended: terminal != nil, CheckSubmodules: o.remotes.GuardsSubmodules()}
	if push.Attended {
		env = environ.OnOwnTerminal(env)
	}
	cmd := o.Workspace.Git().FindingFrom(o.Workspace.Checkout, o.url).PushCommand(ctx, env, push)
	var out, said strings.Builder
	cmd.Stdout, cmd.Stderr = &out, &said
	if push.Attended {
		cmd.Stderr = plain.NewWriter(terminal)
	}
	code, err := runWhole(ctx, cmd, push.Attended)
	outcome := gitops.ReadPush(out.String(), push)
	if err != nil || code == 0 {
		return outcome.Moved, err
	}
	return false, o.pushFailure(outcome, code, lastWords(outcome.Rest+said.String()), push.Attended)
}

func (o *outgoing) pushFailure(outcome gitops.PushOutcome, code int, words string, attended bool) error {
	const died = 128
	p := o.plan
	onTerminal := ""
	if !attended {
		onTerminal = fmt.Sprintf(" If it needs a password or an answer, run multichat push %s on a terminal.", o.ID)
	}
	switch {
	case outcome.Diverged:
		return fault.Refused("PUSH_REJECTED", "%s on %s has commits that the session has not, and MultiChat never forces a push", p.Branch, p.Remote).
			Next("In the session, take them in with: %s\nIf it rewrote those commits, give it a new branch with git switch -c NAME. Then push again.",
				plain.Typed("git", "pull", "--no-rebase", p.Remote, string(p.Branch.Ref())))
	case outcome.Refusal != "":
		return fault.Refused("PUSH_REJECTED", "%s refused %s (%s)%s", p.Remote, p.Branch, outcome.Refusal, words).
			Next("Mend what it names, then push again. If it is the branch's name, run git branch -m NAME in the session.")
	case code == died && !o.remotes.GuardsSubmodules():
		return fault.Failed(RemoteUnreachable, "Git could not reach %s, or sign in there%s", p.URL, words).Next("Check the address, the network and your access.%s", onTerminal)
	}
	return fault.Failed(PushFailed, "git push failed, as when a pre-push hook says no%s", words).
		Next("%s", strings.Join(append([]string{"Mend that, then push again." + onTerminal}, p.Notes...), "\n"))
}

// runWhole runs a program and gives its exit code. If ctx ends first, all that it started is stopped.
// Unless a person attends, it has no terminal, so nothing in it can wait for an answer there.
func runWhole(ctx context.Context, cmd *exec.Cmd, attended bool) (code int, _ error) {
	group := proc.NewGroup(rand.Text())
	start := group.StartIsolated
	if attended {
		start = group.Start
	}
	cmd.WaitDelay = time.Second // ssh may leave a master process that holds the pipes
	if err := start(cmd); err != nil {
		return 0, err
	}
	err := cmd.Wait()
	if ctx.Err() != nil {
		_ = proc.Stop(group.Members, time.Second) // there is no more to do about one that stays
		return 0, context.Cause(ctx)
	}
	if _, exited := errors.AsType[*exec.ExitError](err); exited || errors.Is(err, exec.ErrWaitDelay) {
		err = nil
	}
	return cmd.ProcessState.ExitCode(), err
}

// lastWords is the end of a program's output, to go after a sentence.
func lastWords(output string) string {
	const most = 40
	lines := slices.DeleteFunc(strings.Split(plain.Output(output), "\n"), func(line string) bool { return strings.TrimSpace(line) == "" })
	var text strings.Builder
	for i, line := range lines[max(len(lines)-most, 0):] {
		if i == 0 {
			text.WriteString(":")
		}
		text.WriteString("\n" + plain.Mask(strings.TrimRight(plain.Clip(line, 1000), " ")))
	}
	return text.String()
}

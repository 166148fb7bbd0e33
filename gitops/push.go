package gitops

import (
	"context"
	"os/exec"
	"slices"
	"strings"
)

// Push sends one commit to one branch of a remote.
type Push struct {
	Remote Remote
	Branch Branch
	Commit SHA
	// Attended lets Git and ssh ask a person on this process's terminal.
	Attended bool
	// CheckSubmodules has Git refuse a commit that pins a submodule's unpushed one.
	CheckSubmodules bool
}

// PushCommand is git push in the environment env, for the caller to start: it may take long, and runs the user's hooks.
// No setting can force it, or add a ref to it. ReadPush reads its standard output.
func (g Git) PushCommand(ctx context.Context, env []string, p Push) *exec.Cmd {
	args := g.with("remote." + string(p.Remote) + ".mirror=false").options()
	submodules := "--recurse-submodules=no" // or it would push branches of theirs
	if p.CheckSubmodules {
		submodules = "--recurse-submodules=check"
	}
	args = append(args, "-c", "advice.pushUpdateRejected=false", "push", "--porcelain", "--no-follow-tags", submodules)
	if g.mayAsk = p.Attended; p.Attended {
		args = append(args, "--progress")
	} else {
		env = append(slices.Clip(env), "GIT_TERMINAL_PROMPT=0", "GCM_INTERACTIVE=never")
	}
	cmd := g.command(ctx, append(args, "--", string(p.Remote), string(p.Commit)+":"+string(p.Branch.Ref())))
	cmd.Env = slices.Concat(CleanEnv(env), cmd.Env, g.env)
	return cmd
}

// PushOutcome is what the remote's branch made of a push. It is zero if the push did not get that far.
type PushOutcome struct {
	Moved    bool
	Diverged bool   // it has commits that the pushed one lacks
	Refusal  string // the remote's own reason
	// Rest is the output that is not Git's report, such as a hook's.
	Rest string
}

// ReadPush sums up the report, which has a line for each of the remote's URLs.
func ReadPush(out string, p Push) (o PushOutcome) {
	for line := range strings.Lines(out) {
		fields := strings.Split(strings.TrimRight(line, "\r\n"), "\t")
		switch {
		case len(fields) != 3 || !strings.HasSuffix(fields[1], ":"+string(p.Branch.Ref())):
			if !strings.HasPrefix(line, "To ") && strings.TrimSpace(line) != "Done" {
				o.Rest += line
			}
		case fields[0] != "!":
			o.Moved = o.Moved || fields[0] != "="
		case strings.HasPrefix(fields[2], "[rejected]"):
			o.Diverged = true
		default:
			o.Refusal = strings.Trim(strings.TrimPrefix(fields[2], "[remote rejected] "), "()")
		}
	}
	return o
}

package room

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"runtime"
	"strings"
	"time"

	"multichat/engine/fault"
	"multichat/engine/state"
)

// ToolShell is the tool of a chat that has a workspace.
const ToolShell = "shell"

const (
	usualCommandTime   = 5 * time.Minute
	longestCommandTime = time.Hour
	maxCommand         = 256 << 10
	// MaxOutput is how much of a command's output the model gets, in bytes.
	MaxOutput = 16 << 10

	unknownOutcome = "The outcome of this command is unknown: MultiChat was interrupted, and the command may have run in whole, in part or not at all. " +
		"It was not run again. Check its effects before you repeat it."
)

// brief is all that MultiChat tells a model of its own accord.
func (w Workspace) brief() string {
	return fmt.Sprintf("You work on a project in a Git worktree of your own, %s, with the %s tool. Others work on the same project elsewhere: "+
		"change nothing outside that folder, do not push, and run any server on the port in the PORT variable. "+
		"The user reviews your changes, committed or not. When the task is done, say briefly what you did.", w.Dir, ToolShell)
}

func (w Workspace) shellTool() Tool {
	return Tool{ToolShell, fmt.Sprintf("Run a command or a script in %s on %s, and get its output and exit code. The shell keeps its folder and variables between calls. "+
		"A command has no input, so use no editor or pager. Long output loses its middle. Start a server with `:bg COMMAND`; `:jobs` and `:stop N` manage those.", w.Shell, runtime.GOOS),
		json.RawMessage(`{"type":"object","properties":{"command":{"type":"string","description":"The command."},` +
			`"timeout_seconds":{"type":"integer","description":"When to stop it. The default is 300, and the most is 3600."}},"required":["command"]}`)}
}

type shellArguments struct {
	Command string      `json:"command"`
	Timeout json.Number `json:"timeout_seconds"` // which also takes a number in quotes
}

func (c ToolCall) shellArguments() (args shellArguments, err error) {
	switch err := json.Unmarshal([]byte(c.Arguments), &args); {
	case err != nil || strings.TrimSpace(args.Command) == "":
		return args, fault.Invalid(codeToolArguments, "the arguments %s do not fit the tool", clip(c.Arguments, 200)).Next(`Pass a JSON object such as {"command": "git status"}.`)
	case len(args.Command) > maxCommand:
		return args, fault.Invalid(codeToolArguments, "the command is longer than %d KiB", maxCommand>>10).Next("Send it in parts.")
	}
	return args, nil
}

// Command is the text of a call of the shell tool, and is empty for any other call.
func (c ToolCall) Command() string {
	if args, err := c.shellArguments(); c.Name == ToolShell && err == nil {
		return args.Command
	}
	return ""
}

// useShell runs a command at most once, however often the turn is taken up again.
// halt says that the round's other calls, which may have counted on it, must not run.
func (t *turn) useShell(ctx context.Context, call ToolCall) (result Message, halt bool, err error) {
	args, err := call.shellArguments()
	if err != nil {
		return Message{Content: asText(failureOf(err))}, true, nil
	}
	t.leavePlace()
	messages := t.draft.messages()
	order := Order{ID: t.given.Order, Host: t.given.Host, Prompt: Ticket(t.prompt.Serial), Command: args.Command, Limit: usualCommandTime}
	if seconds, _ := args.Timeout.Float64(); seconds > 0 {
		order.Limit = time.Duration(min(seconds, longestCommandTime.Seconds()) * float64(time.Second))
	}
	order.Limit = max(min(order.Limit, t.project.Limits.time()-spentIn(messages).time()), time.Second)
	if t.given = (delivery{}); order.ID == "" {
		verdict, err := t.approval(ctx, len(messages), order.Command)
		if verdict == EndTurn {
			t.ended = "You declined a command, and ended the turn."
		}
		if err != nil || verdict == Decline || verdict == EndTurn {
			return Message{Content: "The user declined this command, so it was not run."}, true, err
		}
		if verdict == Allow {
			err = t.openSession(ctx) // it may have ended while the model or the user thought
		}
		if err != nil || verdict != Allow || t.unheard() {
			return Message{Content: t.withNotice("Not run, since it was meant for a shell that has gone.")}, true, err
		}
		order.ID, order.Host = OrderID(state.NewID("order-")), t.workspace.Host
		if err := t.write(ctx, entry{mark: mark{Front: front{Given: delivery{order.ID, order.Host}}}}); err != nil {
			return result, true, err
		}
	}
	outcome, err := t.store.Sessions.Run(ctx, t.workspace.Session, order)
	if err = cmp.Or(context.Cause(ctx), err); err == nil && outcome.Unknown {
		err = t.openSession(ctx)
	}
	if err != nil {
		return result, true, err
	}
	return Message{Content: t.withNotice(outcome.text()), Seconds: outcome.Seconds}, outcome.Unknown, nil
}

func (o Outcome) text() string {
	if o.Unknown {
		return unknownOutcome
	}
	lines := o.Notes
	if o.ExitCode != nil {
		lines = append(lines, fmt.Sprintf("[exit code %d]", *o.ExitCode))
	}
	return strings.TrimPrefix(strings.TrimSuffix(o.Output, "\n")+"\n"+strings.Join(lines, "\n"), "\n")
}

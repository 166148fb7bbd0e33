package ops

import (
	"context"
	"slices"
	"strings"
	"time"

	"multichat/engine"
	"multichat/engine/config"
	"multichat/engine/fault"
	"multichat/engine/room"
)

// AskRequest is a question that needs no room.
type AskRequest struct {
	Text     string           `json:"text,omitempty" stdin:"" jsonschema:"The question. It may be left out if something is attached."`
	Models   []room.ModelName `json:"models,omitempty" flag:"model" short:"m" help:"ask this <MODEL>; repeat it for several (default: those asked last)" jsonschema:"Each BACKEND/MODEL to ask, from list_models (default: those asked last)."`
	System   *string          `json:"system,omitempty" short:"s" stdin:"" help:"the system prompt, as <TEXT>" jsonschema:"The system prompt."`
	Params   config.Params    `json:"params,omitempty" flag:"param" help:"send <KEY=VALUE> with the request, such as temperature=0.2" jsonschema:"Fields for the request, such as temperature."`
	Continue bool             `json:"continue,omitempty" short:"c" help:"go on with the latest ask" jsonschema:"Go on with the latest ask, whoever made it. Prefer room."`
	Room     string           `json:"room,omitempty" help:"go on with an earlier ask, or any <ROOM>" jsonschema:"The room of an earlier ask, to go on with it."`
	Timeout  Seconds          `json:"timeoutSeconds,omitempty" flag:"timeout" help:"exit 3 after this <DURATION>, and leave the request running"`
	Attaching
	Piped bool  `json:"-"` // Stdin is the question
	Asker Asker `json:"-"`
}

// question takes what is piped in for an attachment if it cannot be a prompt.
func (in AskRequest) question(ctx context.Context, e *engine.Engine) (string, []room.File, error) {
	if !in.Piped {
		files, err := in.read(ctx, e)
		return in.Text, files, err
	}
	file, err := room.ReadFile(stdinName, in.Stdin)
	if err == nil && file.Kind == room.KindText && file.Size <= room.MaxPrompt {
		return strings.TrimRight(file.Content(), "\n"), nil, nil
	}
	return "", []room.File{file}, err
}

// An Asker is a face that shows answers as they come. When it leaves, their requests are stopped.
type Asker interface {
	// Sending is called once all input has been read. It returns a context that ends when the asker leaves.
	Sending(context.Context) context.Context
	Show(room.Inquiry)
}

// Asked is the answers, in the order of the models. Each has its own error, if any.
type Asked struct {
	room.Inquiry
	TimedOut bool `json:"timedOut,omitempty" jsonschema:"Some answers are not whole yet. Use wait_room, and do not ask again."`
}

// Err is the answers' failures as one, which has the code of the first.
func (a Asked) Err() error {
	var code fault.Code
	var reasons, hints []string
	for _, answer := range a.Answers {
		if answer.Error == "" {
			continue
		}
		if code == "" {
			code = fault.Code(answer.ErrorCode)
		}
		if len(a.Answers) > 1 && !strings.HasPrefix(answer.Error, string(answer.Model)+" ") {
			answer.Error = string(answer.Model) + ": " + answer.Error
		}
		reasons = append(reasons, answer.Error)
		for hint := range strings.Lines(answer.Hint) {
			if hint = strings.TrimSpace(hint); !slices.Contains(hints, hint) {
				hints = append(hints, hint)
			}
		}
	}
	switch {
	case code != "":
		return fault.Failed(code, "%s", strings.Join(reasons, "\n")).Next("%s", strings.Join(hints, "\n"))
	case a.TimedOut:
		return fault.Busy(room.CodeNotSettled, "the time ran out before the answer was whole").
			Next("The request goes on. To read it: multichat room wait %s\nTo stop it: multichat room stop %s", a.Room, a.Room)
	}
	return nil
}

// Ask always waits.
var Ask = Define(Spec{
	Name: "ask", Route: "POST /api/ask", Effect: Prompts, Harmless: true,
	Summary: "Put one question to one or several models, and return their answers. The exchange is kept as a room. An answer that failed has its own error.",
}, func(ctx context.Context, e *engine.Engine, in AskRequest) (Asked, error) {
	switch {
	case in.Timeout < 0:
		return Asked{}, fault.Invalid("OUT_OF_RANGE", "the timeout is %s", in.Timeout.Duration()).Next("Use a time above 0, or none.")
	case in.Continue && in.Room != "":
		return Asked{}, fault.Invalid("USAGE", "both the latest ask and a room are named").Next("Give --continue or --room.")
	}
	text, files, err := in.question(ctx, e)
	if err != nil {
		return Asked{}, err
	}
	if in.Asker != nil {
		ctx = in.Asker.Sending(ctx)
	}
	receipt, err := e.Rooms.Ask(ctx, room.Question{
		Text: text, Files: files, Models: in.Models, System: in.System, Params: in.Params, Continue: in.Continue, Room: in.Room,
	})
	if err != nil {
		return Asked{}, err
	}
	err = in.await(ctx, e.Rooms, receipt)
	left := ctx.Err() != nil
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), UsualWait)
	defer cancel()
	if left && in.Asker != nil {
		err = e.Rooms.Withdraw(ctx, receipt)
	} else if left || fault.Is(err, room.CodeNotSettled) {
		err = nil
	}
	if err != nil {
		return Asked{}, err
	}
	inquiry, err := e.Rooms.Inquiry(ctx, receipt)
	return Asked{inquiry, slices.ContainsFunc(inquiry.Answers, func(a room.Response) bool { return a.State.Busy() })}, err
})

// await shows the asker the drafts twice as often as they are published, so that none is long in coming.
func (in AskRequest) await(ctx context.Context, rooms *room.Store, receipt room.Receipt) error {
	ended := make(chan error, 1)
	go func() {
		_, err := rooms.Answers(ctx, receipt, in.Timeout.Duration(), nil)
		ended <- err
	}()
	for in.Asker != nil {
		if inquiry, err := rooms.Inquiry(ctx, receipt); err == nil { // the wait meets the same error
			in.Asker.Show(inquiry)
		}
		select {
		case err := <-ended:
			return err
		case <-time.After(50 * time.Millisecond):
		}
	}
	return <-ended
}

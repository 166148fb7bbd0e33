package rooms

import (
	"context"
	"slices"
	"strconv"

	tea "charm.land/bubbletea/v2"

	"multichat/engine/ops"
	"multichat/engine/room"
	"multichat/tui/kit"
)

func (p *roomPage) compileForm() tea.Cmd {
	view := p.room.Value.View
	model := &kit.Field{Label: "Model", Empty: "the first active chat's"}
	prompt := kit.Filled(view.CompilePrompt, kit.Field{Label: "Prompt", Rows: 4, Help: "Your prompt and the active chats' answers follow it"})
	budget := kit.Filled(strconv.Itoa(view.CompileBudget), kit.Field{Label: "Budget", Help: "The most characters of those answers to send"})
	latest := &kit.Field{Label: "Take in", Empty: "1", Help: "How many of your latest prompts"}
	f := p.ChangeForm("Compile the answers", "Compile", []*kit.Field{model, prompt, budget, latest}, func(r *kit.Reading) kit.FormChange {
		prompts := r.Number(latest)
		edit, chosen := ops.UpdateRoomRequest{Room: string(p.id), CompilePrompt: new(prompt.String()), CompileBudget: r.Number(budget)}, room.ModelName(model.String())
		return func(ctx context.Context) (func() tea.Cmd, error) {
			if _, err := ops.UpdateRoom.Run(ctx, p.Home, edit); err != nil {
				return nil, err
			}
			const soon = 0.001 // the page shows the rest
			_, err := ops.CompileRoom.Run(ctx, p.Home, ops.CompileRequest{Room: string(p.id), Model: chosen, Prompts: prompts, Timeout: soon})
			return func() tea.Cmd {
				p.room.Value.Compile = &room.Compilation{State: room.Pending} // not the one before, even for a frame
				return p.showCompiled()
			}, err
		}
	})
	return tea.Batch(p.Ask(f), p.OfferModels(model))
}

func (p *roomPage) showCompiled() tea.Cmd {
	if len(p.Pages) == 0 || p.Pages[len(p.Pages)-1] != kit.Part(p) {
		return nil // it is open already, or the user has left the room
	}
	return p.Open(&compilePage{room: p})
}

// compilePage is a room's latest compile, streaming in.
type compilePage struct {
	room   *roomPage
	text   kit.Markdown
	viewer kit.Viewer
}

func (p *compilePage) Poll() tea.Cmd { return p.room.Poll() }

func (p *compilePage) result() room.Compilation {
	if c := p.room.room.Value.Compile; c != nil {
		return *c
	}
	return room.Compilation{State: room.Pending}
}

func (p *compilePage) Actions() []kit.Action {
	c := p.result()
	return append([]kit.Action{
		kit.Bind("y", "copy", "Copy the result", func() tea.Cmd { return p.room.copyAnswer("the result", c.Content) }).When(c.Content != ""),
		kit.Bind("c r", "compile again", "Compile again", p.room.compileForm).When(!c.State.Busy()),
		kit.Bind("s S", "stop", "Stop the whole room", func() tea.Cmd { return p.room.stop("") }).When(c.State.Busy()),
	}, p.viewer.Actions()...)
}

func (p *compilePage) Draw(width, height int) []kit.Line {
	const easyToRead = 120
	c, inner := p.result(), min(width-3, easyToRead)
	title := kit.Join(kit.Strong.Of("Compiled from "+p.room.room.Value.Name), kit.Muted.Of("  "+string(c.Model)))
	end := slices.Concat([]kit.Line{nil}, drawFigures(inner, c.Answer()), kit.Warn.Of(c.Answer().Remark()).Wrap(inner))
	var notes []kit.Line
	for _, note := range c.Notes {
		notes = append(notes, kit.Warn.Of("! "+note).Wrap(inner)...)
	}
	switch {
	case c.State.Busy():
		end = []kit.Line{nil, roomState(c.State)}
	case c.Error != "":
		end = kit.WrapAll(inner, slices.Concat(kit.Bad.Lines(c.Error), kit.Muted.Lines(c.Hint)))
	}
	lines := slices.Concat(notes, []kit.Line{nil}, p.text.Render(c.Content, inner), end)
	if c.State.Busy() && p.viewer.First >= p.viewer.Total-p.viewer.Page {
		p.viewer.First = len(lines)
	}
	return append([]kit.Line{kit.Heading(width, title)}, kit.Indent(1, p.viewer.Draw(width-1, height-1, lines))...)
}

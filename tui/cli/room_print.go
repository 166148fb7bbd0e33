package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"multichat/engine/ops"
	"multichat/engine/plain"
	"multichat/engine/room"
	"multichat/engine/session"
)

// liveSlots names each live session by its slot.
func (a *app) liveSlots() map[session.ID]string {
	status, _ := ops.GetStatus.Run(context.Background(), a.home.Home, ops.StatusRequest{}) // the IDs will do
	slots := map[session.ID]string{}
	for _, v := range status.Sessions {
		slots[v.ID] = v.Slot.String()
	}
	return slots
}

// sessionName is the slot of a chat's session while that is live, and otherwise its ID.
func (a *app) sessionName(id session.ID) string { return cmp.Or(a.liveSlots()[id], string(id)) }

func (a *app) approvalText(chat room.Chat, asked *room.Approval) string {
	return fmt.Sprintf("%s\nTo run it: multichat send %s --question %s --key y\nThe key n declines it, and esc ends the turn.", asCommand(asked.Command), a.sessionName(chat.Session), asked.ID)
}

func (a *app) printProject(p *room.Project) {
	if p == nil {
		return
	}
	commands := "Each command waits for your approval."
	if p.AllowCommands {
		commands = "Commands run without asking."
	}
	a.say("Project: %s, from %s. %s", p.Dir, p.BaseSHA.Short(), commands)
	if p.CanonicalRef == "" {
		a.say("Its work has no branch to land on. A room gets one with --canonical-ref.")
	}
	a.say("A turn may take %s, %s and %s tokens.", plain.Count(p.Limits.Steps, "step"),
		plain.Duration(time.Duration(p.Limits.Seconds*float64(time.Second))), room.Usage{Input: p.Limits.Tokens}.Tokens())
}

func (a *app) chatTable(view room.View) {
	a.printProject(view.Project)
	slots := sync.OnceValue(a.liveSlots)
	rows := [][]string{{"#", "CHAT", "MODEL", "STATE", "QUEUE", "TOKENS", "TOOLS", "COST", "SESSION"}}
	const optional = 7 // from here on, a column that is empty is left out
	for i, chat := range view.Chats {
		state, tools, owned := string(chat.State), "off", ""
		if chat.Approval != nil {
			state += ", needs you"
		}
		if !chat.Active {
			state += ", inactive"
		}
		if chat.Tools {
			tools = "on"
		}
		if chat.Session != "" {
			owned = cmp.Or(slots()[chat.Session], string(chat.Session)+" (ended)")
		}
		rows = append(rows, []string{
			strconv.Itoa(i + 1), chat.Name, cmp.Or(string(chat.Model), "none chosen"), state,
			strconv.Itoa(chat.Queue), strconv.Itoa(chat.Usage.Input + chat.Usage.Output), tools, chat.Usage.Price(), owned,
		})
	}
	for column := len(rows[0]) - 1; column >= optional; column-- {
		if !slices.ContainsFunc(rows[1:], func(row []string) bool { return row[column] != "" }) {
			for i := range rows {
				rows[i] = slices.Delete(rows[i], column, column+1)
			}
		}
	}
	a.table(rows)
	for _, chat := range view.Chats {
		if pairs := chat.Params.Pairs(); pairs != nil {
			a.say("Parameters of %s: %s", chat.Name, plain.Clip(strings.Join(pairs, " "), 200))
		}
	}
}

func (a *app) printRoom(view room.View) {
	state := string(view.State)
	if view.Archived {
		state += ", archived"
	}
	a.say("%s (%s): %s", view.Name, view.ID, state)
	for _, warning := range view.Warnings {
		a.say("Warning: %s", warning)
	}
	if view.System != "" {
		a.say("System prompt: %s", plain.Clip(view.System, 200))
	}
	a.chatTable(view)
	for _, chat := range view.Chats {
		if len(chat.Messages) > 0 || chat.State != room.Settled {
			a.printChat(chat)
		}
	}
	if c := view.Compile; c != nil {
		if c.Error != "" {
			a.say("\n== Compile: failed, with %s ==", c.ErrorCode)
		} else {
			a.say("\n== Compile: %s ==", c.State)
		}
		answer := c.Answer()
		answer.Content = cmp.Or(c.Error, c.Content)
		a.printText(answer)
		for _, line := range append([]string{answer.Figures()}, c.Notes...) {
			if line != "" {
				a.say("  (%s)", line)
			}
		}
	}
}

func (a *app) printChat(chat room.ChatView) {
	a.say("\n== %s ==", chat.Name)
	if earlier := chat.MessageCount - len(chat.Messages); earlier > 0 {
		a.say("(%s)", plain.Count(earlier, "earlier message"))
	}
	a.printMessages(chat.Messages)
	if live := chat.Live; live != nil {
		if chat.AsksForLastCall() { // it follows, with the question
			live.Messages[len(live.Messages)-1].ToolCalls = nil
		}
		if a.printMessages(live.Messages[:1]); live.Earlier > 0 {
			a.say("(%s of this turn)", plain.Count(live.Earlier, "earlier message"))
		}
		switch a.printMessages(live.Messages[1:]); {
		case live.Starting:
			a.say("(its server is starting: see multichat backend status)")
		case chat.Approval == nil:
			a.say("(%s)", cmp.Or(live.Retrying, "still answering"))
		}
	}
	if asked := chat.Approval; asked != nil {
		a.say("It waits for your approval of:\n%s", a.approvalText(chat.Chat, asked))
	}
	a.printMessages(chat.BrokenTurn())
	for _, queued := range chat.Queued {
		a.say("Queued: %s", plain.Clip(queued.Content, 70))
		a.printAttachments(queued.Attachments)
	}
	if chat.Error != "" {
		a.say("BLOCKED: %s: %s\n%s", chat.ErrorCode, chat.Error, chat.Hint)
	}
}

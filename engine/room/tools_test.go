package room

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"multichat/engine/fault"
)

func (b *bench) caller(chat string) Caller {
	credential, err := b.Credential(b.ctx, "r", chat, false)
	ok(b.t, err)
	caller, err := b.Authorize(credential)
	ok(b.t, err)
	return caller
}

func TestASecretIsGoodForOneChatAlone(t *testing.T) {
	b := newBench(t, 2)
	one, _ := b.Credential(b.ctx, "r", "1", false)
	two, _ := b.Credential(b.ctx, "r", "2", false)
	_, _ = b.Credential(b.ctx, "r", "2", true)
	for _, wrong := range []Credential{{one.Room, two.Chat, one.Secret}, {one.Room, "chat-000000000000", ""}, {"r", one.Chat, one.Secret}, two} {
		_, err := b.Authorize(wrong)
		refused(t, err, "UNAUTHORIZED")
	}
	caller := b.caller("1")
	b.editChat("1", ChatChange{Tools: new(false)})
	_, err := caller.ListChats(b.ctx)
	refused(t, err, "TOOLS_OFF")
}

func TestASendGoesToAllOfItsTargetsOrToNone(t *testing.T) {
	b := newBench(t, 4)
	b.editChat("4", ChatChange{Active: new(false)})
	caller := b.caller("1")
	for targets, code := range map[string]fault.Code{
		`["Chat 2","chat 3"]`: "CHAT_NOT_FOUND", `["Chat 2","Chat 4"]`: "CHAT_NOT_FOUND", `["Chat 2","Chat 1"]`: codeToolArguments,
		`[]`: "OUT_OF_RANGE", `["Chat 2","Chat 3","Chat 2"]`: "OUT_OF_RANGE", `7`: codeToolArguments,
	} {
		_, err := caller.Call(b.ctx, ToolSend, `{"prompt":"no","targets":`+targets+`}`)
		refused(t, err, code)
	}
	_, err := caller.SendToChat(b.ctx, []string{"Chat 2", string(b.settle().Chats[2].ID)}, "yes")
	ok(t, err)
	for _, chat := range b.settle().Chats[1:3] {
		equal(t, contents(chat.Messages), []string{"yes", "re: yes"})
		equal(t, chat.Messages[0].From, "Chat 1")
	}
}

func TestInspectFindsTheLatestMatches(t *testing.T) {
	b := newBench(t, 2)
	for _, text := range []string{"Apple 1", "pear", "apple 2", "plum", "fig"} {
		b.ask("2", text)
	}
	found, err := b.caller("1").InspectChat(b.ctx, "Chat 2", "APPLE", 3)
	ok(t, err)
	equal(t, found.Messages, []Excerpt{{RoleAssistant, "", "re: Apple 1"}, {RoleUser, "", "apple 2"}, {RoleAssistant, "", "re: apple 2"}})
	result, err := b.caller("1").Call(b.ctx, ToolInspect, `{"target":"Chat 2"}`)
	ok(t, err)
	equal(t, len(result.(Inspection).Messages), 8)
	_, err = b.caller("1").Call(b.ctx, ToolInspect, `{"target":"Chat 2","limit":21}`)
	refused(t, err, "OUT_OF_RANGE")
}

func TestARetriedTurnDoesNotDeliverTwice(t *testing.T) {
	for _, byHost := range []bool{false, true} {
		b := newBench(t, 2)
		host, tries := b.caller("1"), 0
		b.script(func(ctx context.Context, r Request) (Reply, error) {
			if last(r).From != "" {
				return says("heard")
			}
			if last(r).Role == RoleUser {
				tries++
				arguments := fmt.Sprintf(`{"targets":["Chat 2"],"prompt":"wording %d"}`, tries)
				if !byHost {
					return calls(ToolSend, arguments)
				}
				if _, err := host.Call(ctx, ToolSend, arguments); err != nil {
					t.Error(err)
				}
			}
			if tries == 1 {
				return Reply{}, errors.New("broken")
			}
			return says("done")
		})
		equal(t, b.ask("1", "go").State, Blocked)
		_, err := b.Retry(b.ctx, "r", "")
		ok(t, err)
		view := b.settle()
		equal(t, view.State, Settled)
		equal(t, contents(view.Chats[1].Messages), []string{"wording 1", "heard"})
	}
}

func TestChatsThatAlwaysAskEachOtherStopVisibly(t *testing.T) {
	b := newBench(t, 3)
	for i, others := range []string{`"Chat 2","Chat 3"`, `"Chat 1","Chat 3"`, `"Chat 1","Chat 2"`} {
		b.editChat(fmt.Sprint(i+1), ChatChange{Developer: &others})
	}
	b.script(func(_ context.Context, r Request) (Reply, error) {
		if last(r).Role == RoleTool {
			return says("asked")
		}
		return calls(ToolSend, `{"targets":[`+r.Developer+`],"prompt":"and you?"}`)
	})
	for prompts := 1; prompts <= 2; prompts++ { // each prompt of the user's has its own hops
		sent, notes := 0, ""
		for _, chat := range b.ask("1", "go").Chats {
			for _, m := range chat.Messages {
				if notes += m.Note; m.From != "" {
					sent++
				}
			}
		}
		equal(t, sent, prompts*2*MaxHops)
		equal(t, strings.Contains(notes, "limit of 8 hops"), true)
	}
}

func TestAModelThatOnlyCallsToolsStopsVisibly(t *testing.T) {
	b := newBench(t, 1)
	b.script(func(context.Context, Request) (Reply, error) { return calls("nonsense", `{"broken`) })
	messages := b.ask("1", "go").Chats[0].Messages
	final := messages[len(messages)-1]
	equal(t, []any{len(messages), len(final.ToolCalls), final.Note}, []any{2 + 2*MaxToolRounds, 0, "The turn was ended at the limit of 8 tool rounds."})
	sent := b.lastRequest().Messages
	equal(t, []any{sent[1].ToolCalls[0].Arguments, sent[2].ToolCallID}, []any{"{}", messages[1].ToolCalls[0].ID})
}

func TestAToolCallThatWasCutShortIsNotRun(t *testing.T) {
	b := newBench(t, 2)
	b.script(func(context.Context, Request) (Reply, error) {
		return Reply{ToolCalls: []ToolCall{{Name: ToolSend, Arguments: `{"targets":["Chat 2"],"prompt":"half"}`}}, Finish: FinishLength}, nil
	})
	view := b.ask("1", "go")
	answer := view.Chats[0].Messages[1]
	equal(t, []any{len(answer.ToolCalls), answer.Note, len(view.Chats[1].Messages)}, []any{0, "The model's tool call was cut short, and was not run.", 0})
}

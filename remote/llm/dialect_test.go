package llm

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"multichat/engine/config"
	"multichat/engine/room"
	"multichat/test/rig"
)

func prompt(text string) room.Message { return room.Message{Role: room.RoleUser, Content: text} }

// replayed is a reply and its calls' results as a room keeps them, which is through JSON.
func replayed(t *testing.T, reply room.Reply, round int) (messages []room.Message) {
	all := []room.Message{{Role: room.RoleAssistant, Content: reply.Content, Echo: reply.Echo, ToolCalls: reply.ToolCalls}}
	for i := range reply.ToolCalls {
		call := &reply.ToolCalls[i]
		call.ID = cmp.Or(call.ID, fmt.Sprintf("call_%06x%06x", round, i))
		all = append(all, room.Message{Role: room.RoleTool, ToolCallID: call.ID, Content: "done"})
	}
	data, _ := json.Marshal(all)
	rig.Must(t, json.Unmarshal(data, &messages))
	return messages
}

func TestEachDialectGetsItsOwnAnswersBackAndRefusesNone(t *testing.T) {
	for _, dialect := range rig.Dialects() {
		server := rig.NewDialectServer(t, dialect, func(turn *rig.Turn) {
			turn.Think("so ")
			turn.Think("so ")
			if turn.Last().Role == "user" || len(turn.Messages) == 4 {
				turn.Call("a", `{"x":1}`, "b", "{}")
			} else {
				turn.Say("all done")
			}
		})
		backend := config.Backend{URL: server.URL}
		if dialect == rig.Mistral {
			backend.Params = config.Params{"stream_options": nil}
		}
		messages, said := []room.Message{prompt("go")}, ""
		for round := range 5 {
			reply, _, err := ask(t, backend, room.Request{Messages: messages})
			rig.Must(t, err)
			said += fmt.Sprintf("%d%s,", len(reply.ToolCalls), reply.Content)
			if messages = append(messages, replayed(t, reply, round)...); reply.Finish == room.FinishStop {
				messages = append(messages, prompt("again"))
			}
		}
		rig.Equal(t, string(dialect), said, "2,2,0all done,2,0all done,")
		rig.Equal(t, string(dialect)+" refused", strings.Join(server.Refusals(), "\n"), "")
	}
}

func TestEachDialectTakesTheHistoryOfAnotherModel(t *testing.T) {
	calls := func(id, arguments string) []room.Message {
		return []room.Message{{Role: room.RoleAssistant, ToolCalls: []room.ToolCall{{ID: id, Name: "a", Arguments: arguments}}}, {Role: room.RoleTool, ToolCallID: id, Content: "done"}}
	}
	messages := append([]room.Message{prompt("one"), {Role: room.RoleAssistant}, prompt("two")}, calls("functions.a:"+strings.Repeat("0", 40), `{"cut":`)...)
	messages = append(append(messages, prompt("three")), calls("call_0123456789ab", "")...)
	for dialect, mends := range map[rig.Dialect]int{rig.OpenAI: 0, rig.Anthropic: 0, rig.Ollama: 0, rig.OpenRouter: 0, rig.Gemini: 1, rig.DeepSeek: 1, rig.Mistral: 2} {
		server := rig.NewDialectServer(t, dialect, func(turn *rig.Turn) { turn.Say("ok") })
		model, err := backendsWith(t, config.Backend{Name: "b", URL: server.URL}).Open(t.Context(), "b/m")
		rig.Must(t, err)
		for range 2 { // the second request needs no mend
			_, err := model.Respond(t.Context(), room.Request{Messages: messages}, func(room.Delta) {})
			rig.Must(t, err)
			rig.Equal(t, string(dialect)+" refusals", len(server.Refusals()), mends)
		}
	}
}

func TestWhatAServerWillNotTakeBackIsLeftOut(t *testing.T) {
	history := func(echo, callEcho room.Echo) room.Request {
		return room.Request{Messages: []room.Message{
			prompt("go"), {Role: room.RoleAssistant, Echo: echo, ToolCalls: []room.ToolCall{{ID: "1", Name: "a", Arguments: "{}", Echo: callEcho}}}, {Role: room.RoleTool, ToolCallID: "1"},
		}}
	}
	for dialect, request := range map[rig.Dialect]room.Request{
		rig.Mistral:    history(`{"channel":"analysis"}`, `{"id":"1"}`),
		rig.Gemini:     history("", `{"extra_content":{"google":{"thought_signature":"old"}}}`),
		rig.OpenRouter: history(`{"reasoning_details":[{"text":"a","signature":"old"}]}`, ""),
		rig.OpenAI:     history("not JSON", "null"),
	} {
		server := rig.NewDialectServer(t, dialect, func(turn *rig.Turn) { turn.Say("ok") })
		_, _, err := ask(t, config.Backend{URL: server.URL}, request)
		rig.Must(t, err)
		rig.Omits(t, string(server.Turns()[0].Body), "analysis", `"old"`)
	}
}

// streaming answers with the deltas, and then stops.
func streaming(t *testing.T, deltas ...string) *rig.ModelServer {
	return rig.NewModelServer(t, func(turn *rig.Turn) {
		for _, delta := range deltas {
			turn.Frame(`{"choices":[{"delta":{` + delta + `}}]}`)
		}
		turn.Finish("stop")
	})
}

func TestAnAnswerGoesBackAsIfItHadComeWhole(t *testing.T) {
	const (
		call = `"tool_calls":[{"index":0,"id":"c:1","function":{"name":"f","arguments":{}},"seal":"s"}]`
		back = `"role":"assistant","tool_calls":[{"function":{"arguments":"{}","name":"f"},"id":"c:1","seal":"s","type":"function"}]}`
	)
	for _, c := range []struct {
		deltas         []string
		thinking, want string
	}{
		{[]string{`"role":"assistant","refusal":null,"annotations":[],"content":"a"`}, "", `{"content":"a","role":"assistant"}`},
		{[]string{`"reasoning_content":""`, call}, "", `{"content":null,"reasoning_content":"",` + back},
		{[]string{`"novel":{"n":12345678901234567891,"blob":"ab","tag":"x"}`, `"novel":{"blob":"cd","tag":"x"},"content":"a"`}, "", `{"content":"a","novel":{"blob":"abcd","n":12345678901234567891,"tag":"x"},"role":"assistant"}`},
		{
			[]string{`"content":[{"type":"thinking","thinking":[{"type":"text","text":"h"}]}]`, `"content":[{"type":"thinking","thinking":[{"type":"text","text":"m"}]},{"type":"text","text":"a"}]`, `"content":"b"`},
			"hm", `{"content":[{"thinking":[{"text":"hm","type":"text"}],"type":"thinking"},{"text":"ab","type":"text"}],"role":"assistant"}`,
		},
		{
			[]string{
				`"reasoning_details":[{"type":"t","index":0,"text":"a","signature":""}]`, `"reasoning_details":[{"type":"t","index":0,"text":"a"},{"type":"t","index":0,"signature":"S"}]`,
				`"reasoning_details":[{"type":"t","index":0,"text":"b"},{"type":"e","index":0,"data":"X"},{"type":"e","index":0,"data":"Y"}],"content":"c"`,
			},
			"aab", `{"content":"c","reasoning_details":[{"index":0,"signature":"S","text":"aa","type":"t"},{"index":0,"text":"b","type":"t"},{"data":"X","index":0,"type":"e"},{"data":"Y","index":0,"type":"e"}],"role":"assistant"}`,
		},
		{[]string{`"content":"<think>hm</think> a"`, call}, "hm", `{"content":"\u003cthink\u003ehm\u003c/think\u003e a",` + back},
		{[]string{`"content":"<think>hm</think> a"`}, "hm", `{"content":"a","role":"assistant"}`},
	} {
		server := streaming(t, c.deltas...)
		reply, _, err := ask(t, config.Backend{URL: server.URL}, room.Request{})
		rig.Must(t, err)
		rig.Equal(t, "thinking", reply.Thinking, c.thinking)
		_, _, err = ask(t, config.Backend{URL: server.URL}, room.Request{Messages: append([]room.Message{prompt("go")}, replayed(t, reply, 0)...)})
		rig.Must(t, err)
		got, _ := json.Marshal(server.Turns()[1].Messages[1].Fields)
		rig.Equal(t, "the replayed answer", string(got), c.want)
	}
}

func TestThinkingInTagsIsPartedFromTheTextWhereverAFragmentEnds(t *testing.T) {
	for text, want := range map[string]string{
		"\n<think>\na < b</th </think>\n\nyes <think>": "a < b</th |yes <think>",
		"<thought>a</thought>b":                        "a|b",
		"<think>\n\n</think>\n\nb":                     "|b",
		"<think>never closed </thi":                    "never closed </thi|",
		"see <think>a</think>":                         "|see <think>a</think>",
		" <thin":                                       "| <thin",
		"<thinker>":                                    "|<thinker>",
	} {
		for i := range len(text) {
			for j := i; j < len(text); j++ {
				a := answer{stream: func(room.Delta) {}}
				for _, fragment := range []string{text[:i], text[i:j], text[j:]} {
					a.add(piece{Content: fragment})
				}
				reply := a.reply()
				rig.Equal(t, text, reply.Thinking+"|"+reply.Content, want)
			}
		}
	}
}

func TestAClosingTagAloneEndsThinkingOnlyWhereThereIsNoDoubt(t *testing.T) {
	for _, c := range []struct{ asked, text, thinking string }{
		{"hi", "hm\n</think>\n\nyes", "hm"},
		{"what is </think>?", "hm\n</think>\n\nyes", ""},
		{"hi", "it ends in </think> there", ""},
		{"hi", "```\nhm\n</think>\n```", ""},
		{"hi", "as in\n<think>\nhm\n</think>\nyes", ""},
	} {
		server := rig.NewModelServer(t, func(turn *rig.Turn) { turn.Say(c.text) })
		reply, _, err := ask(t, config.Backend{URL: server.URL}, room.Request{Messages: []room.Message{prompt(c.asked)}})
		rig.Must(t, err)
		rig.Equal(t, c.text, reply.Thinking, c.thinking)
		rig.Equal(t, "whether the text is whole", reply.Content == c.text, c.thinking == "")
	}
}

func TestImagesGoAsDataAndTheirRefusalIsNamed(t *testing.T) {
	request := room.Request{Messages: []room.Message{{Role: room.RoleUser, Content: "look", Images: []room.Image{{Type: "image/png", Data: []byte("png")}}}}}
	server := rig.NewDialectServer(t, rig.OpenRouter, func(turn *rig.Turn) { turn.Say("a cat") })
	reply, _, err := ask(t, config.Backend{URL: server.URL}, request)
	rig.Must(t, err)
	sent := server.Turns()[0].Last()
	rig.Equal(t, "sent", sent.Content+" "+strings.Join(sent.Images, " "), "look data:image/png;base64,cG5n")
	rig.Equal(t, "cost", reply.Usage.Cost, 0.00025)
	_, _, err = ask(t, config.Backend{URL: rig.NewDialectServer(t, rig.DeepSeek, nil).URL}, request)
	rig.Equal(t, "code", codeOf(err), "IMAGES_REFUSED")
}

func TestARealServerThinksAndTakesItsThinkingBack(t *testing.T) {
	backend := config.Backend{URL: rig.Llama(t, "--jinja"), Params: config.Params{"grammar": `root ::= "<think>hm</think>yes"`}}
	messages := []room.Message{prompt("go")}
	for _, format := range []string{"deepseek", "none", "deepseek"} {
		reply, _, err := ask(t, backend, room.Request{Messages: messages, Params: config.Params{"reasoning_format": format}})
		rig.Must(t, err)
		rig.Equal(t, format, reply.Thinking+"|"+reply.Content, "hm|yes")
		messages = append(append(messages, replayed(t, reply, 0)...), prompt("again"))
	}
	messages[0].Images = []room.Image{{Type: "image/png", Data: []byte("png")}}
	_, _, err := ask(t, backend, room.Request{Messages: messages})
	rig.Equal(t, "an image", codeOf(err), "IMAGES_REFUSED")
}

//go:build unix

package rooms

import (
	"regexp"
	"strings"
	"testing"

	"multichat/test/rig"
)

func TestARoomOfFourRunsOnARealLlamaServer(t *testing.T) {
	w := newWorld(t)
	w.Run("backend", "add", "llama", rig.Llama(t)).OK()
	w.room("create", "r", "--chats", "4", "--model", "llama/tiny", "--system", "Be brief.").OK()
	w.room("broadcast", "r", "from the command line", "--wait").OK()

	term := w.dashboard(200, 50)
	term.Await("llama/tiny")
	term.Press("Enter")
	term.Await("To all: 4 chats")
	term.Enter("from the dashboard")
	room := w.until("the second answers", func(r shown) bool { return r.State == "SETTLED" && len(r.Chats[3].Messages) == 4 })
	counter := regexp.MustCompile(`\d tok `) // the model's random letters can spell the word alone
	term.Until("four settled columns", func(screen string) bool {
		return strings.Count(screen, "SETTLED") == 5 && len(counter.FindAllString(screen, -1)) == 4
	})
	for _, chat := range room.Chats {
		first, second := chat.Messages[1].Usage, chat.Messages[3].Usage
		if first.OutputTokens == 0 || second.InputTokens <= first.InputTokens {
			t.Errorf("%s used %v and then %v, where its history should have grown", chat.Name, first, second)
		}
	}

	w.room("send", "r", "1", strings.Repeat("long ", 20000), "--wait").Exits(1, "context")
	term.Await("Chat 1  ! BLOCKED")
}

// toolTemplate is ChatML with tools, from which the server works out its grammar and its parser.
const toolTemplate = `{% if tools %}<|im_start|>system
<tools>{% for tool in tools %}{{ tool | tojson }}{% endfor %}</tools><|im_end|>
{% endif %}{% for m in messages %}<|im_start|>{{ m.role }}
{{ m.content or "" }}{% for call in m.tool_calls or [] %}<tool_call>
{"name": "{{ call.function.name }}", "arguments": {{ call.function.arguments | tojson }}}
</tool_call>{% endfor %}<|im_end|>
{% endfor %}{% if add_generation_prompt %}<|im_start|>assistant
{% endif %}`

// The model cannot think, so a bias has it make one call again and again. The template, the parser and the full context are the server's own.
func TestTheToolLoopRunsOnARealLlamaServer(t *testing.T) {
	w := &work{world: newWorld(t)}
	w.Run("backend", "add", "llama", rig.Llama(t, "--jinja", "--chat-template", toolTemplate, "--parallel", "1", "--ctx-size", "4096")).OK()
	w.room(append([]string{"create", "r", "--model", "llama/tiny", "--project", w.Repo("shop"), "--turn-steps", "6"}, rig.LlamaCalls()...)...).OK()
	w.sessions = w.Status().Sessions
	rig.Contains(t, w.Run("send", "1", "go", "--wait").OK().Stdout, "NEEDS_YOU", "$ echo >> steps; seq 300")
	w.room("edit", "r", "--allow-commands").OK()
	rig.Contains(t, w.Run("send", "1", "--key", "y", "--wait").OK().Stdout, "DONE", "context was full", "limit of 6 steps")
	rig.Equal(t, "the commands", len(w.Read(w.file(1, "steps"))), 6)
	messages := w.show("r").Chats[0].Messages
	if first, second := messages[1].Usage, messages[3].Usage; second.InputTokens < first.InputTokens+1000 {
		t.Errorf("the requests had %v and then %v, where the second should hold the output", first, second)
	}

	w.room("chat", "edit", "r", "1", "--param", "logit_bias=[[2,-50]]").OK()
	w.room("send", "r", "1", "now answer", "--wait").OK()
	rig.Equal(t, "the commands", len(w.Read(w.file(1, "steps"))), 6)
}

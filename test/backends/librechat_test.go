package backends

import (
	"net/http"
	"strings"
	"testing"

	"multichat/test/rig"
)

// libreChatRoom has the room r, with one chat.
func libreChatRoom(t *testing.T, url, kind, agent string) *rig.World {
	w := rig.New(t).With("AGENT_KEY=" + agentKey)
	w.Run("backend", "add", "lc", url, "--kind", kind, "--key-env", "AGENT_KEY").OK()
	w.Run("room", "create", "r", "--model", "lc/"+agent, "--chats", "1", "--system", "S").OK()
	w.Run("room", "chat", "edit", "r", "1", "--developer", "D").OK()
	return w
}

func ask(w *rig.World, prompt string) rig.Result {
	return w.Run("room", "send", "r", "1", prompt, "--wait")
}

func answer(w *rig.World, prompt string) string {
	lines := strings.Split(strings.TrimSpace(ask(w, prompt).OK().Stdout), "\n")
	return lines[len(lines)-1]
}

func TestCompatReplaysOnlyTextToAServerThatIgnoresTools(t *testing.T) {
	t.Parallel()
	host := newLibreChat(t, release{})
	w := libreChatRoom(t, newLibreChat(t, release{handsBack: true}).URL, "librechat-compat", "agent_1")
	w.Run("room", "chat", "edit", "r", "1", "--tools").OK()
	answer(w, "look1")
	w.Run("backend", "add", "old", host.URL, "--kind", "librechat-compat", "--key-env", "AGENT_KEY").OK()
	w.Run("room", "chat", "edit", "r", "1", "--model", "old/agent_1").OK()
	rig.Equal(t, "streamed", answer(w, "look2"), "system:S system:D user:look1 answer user:look2")
	w.Run("room", "chat", "edit", "r", "1", "--model", "old/unstreamed").OK()
	rig.Equal(t, "whole", answer(w, "two"), "system:S system:D user:look1 answer user:look2 answer user:two")
	for _, request := range host.seen() {
		rig.Equal(t, "stored or continued", request.Store || request.Previous != nil, false)
		rig.Equal(t, "the second role", request.Input[1].Role, "developer")
	}
}

func TestCompatRunsTheToolsThatAreHandedBack(t *testing.T) {
	t.Parallel()
	for _, agent := range []string{"agent_1", "unstreamed"} {
		w := libreChatRoom(t, newLibreChat(t, release{handsBack: true}).URL, "librechat-compat", agent)
		w.Run("room", "chat", "edit", "r", "1", "--tools").OK()
		rig.Equal(t, "first", answer(w, "look2"), "system:S system:D user:look2 result result")
		rig.Equal(t, "second", answer(w, "look1"), "system:S system:D user:look2 result result answer user:look1 result")
	}
}

// natives is each kind of server that can keep a chat's conversation.
func natives(t *testing.T, test func(t *testing.T, host *libreChat, prompts string)) {
	for name, r := range map[string]release{
		"earlier patch": {patched: true, earlierPatch: true},
		"patched":       {patched: true},
		"hands back":    {patched: true, handsBack: true},
		"continues":     {handsBack: true, continues: true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			prompts := "system:S developer:D "
			if r.continues {
				prompts = "system:S system:D "
			}
			test(t, newLibreChat(t, r), prompts)
		})
	}
}

func TestNativeKeepsOneConversationAndRunsTheToolsHere(t *testing.T) {
	t.Parallel()
	natives(t, func(t *testing.T, host *libreChat, prompts string) {
		w := libreChatRoom(t, host.URL+"/api/agents/v1/", "librechat-native", "Researcher")
		rig.Equal(t, "first", answer(w, "one"), prompts+"user:one")
		w.Run("room", "chat", "edit", "r", "1", "--tools").OK()
		rig.Equal(t, "second", answer(w, "look2"), prompts+"user:one answer user:look2 result result")
		for i, request := range host.seen() {
			rig.Equal(t, "streamed", request.Stream, i == 0 || i > 1 && host.handsBack)
			rig.Equal(t, "continued", request.Previous != nil, i > 0)
		}

		w.Run("room", "compile", "r").OK()
		compile := host.seen()[4]
		rig.Equal(t, "a compile is kept", compile.Store || compile.Previous != nil, false)

		host.forget()
		ask(w, "two").Exits(1, "no longer has this chat's conversation")
		w.Run("room", "chat", "clear", "r", "1").OK()
		w.Run("room", "retry", "r").OK()
		rig.Equal(t, "after clearing", answer(w, "three"), prompts+"user:two answer user:three")

		w.Run("room", "chat", "edit", "r", "1", "--model", "lc/agent_2").OK()
		rig.Equal(t, "with another model", answer(w, "four"), prompts+"user:two answer user:three answer user:four")
	})
}

func TestAStockConversationGoesOnAfterATurnsLimitAndGetsAChangedPrompt(t *testing.T) {
	t.Parallel()
	w := libreChatRoom(t, newLibreChat(t, release{handsBack: true, continues: true}).URL, "librechat-native", "agent_1")
	w.Run("room", "chat", "edit", "r", "1", "--tools").OK()
	ask(w, "look99")
	w.Run("room", "chat", "edit", "r", "1", "--developer", "E").OK()
	rig.Equal(t, "the next turn", answer(w, "two"), "system:S system:D user:look99"+strings.Repeat(" result", 8)+" system:S system:E result user:two")
}

func TestAWorkspaceTurnIsTakenUpAgainWithNothingRepeated(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		kind string
		release
	}{
		"compat":    {"librechat-compat", release{handsBack: true}},
		"patched":   {"librechat-native", release{patched: true}},
		"continues": {"librechat-native", release{handsBack: true, continues: true}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			host := newLibreChat(t, c.release)
			w, project := libreChatProject(t, host.URL, c.kind)
			answer(w, "one")
			host.refuseIn(3, http.StatusBadRequest)
			ask(w, "look3").Exits(1, "the agent's model said no")
			w.Run("room", "retry", "r").OK()
			_, history, _ := strings.Cut(answer(w, "two"), " user:")
			rig.Equal(t, "history", history, "one answer user:look3 result result result answer user:two")
			rig.Equal(t, "tags", strings.Join(strings.Fields(w.Git(project, "tag")), " "), "round0 round1 round2")
		})
	}
}

func libreChatProject(t *testing.T, url, kind string) (*rig.World, string) {
	w := rig.New(t).With("AGENT_KEY=" + agentKey)
	project := w.Repo("project")
	w.Run("backend", "add", "lc", url, "--kind", kind, "--key-env", "AGENT_KEY").OK()
	w.Run("room", "create", "r", "--model", "lc/agent_1", "--chats", "1", "--project", project, "--allow-commands").OK()
	return w, project
}

func TestAWorkspaceChatFailsWhereItsShellIsIgnored(t *testing.T) {
	t.Parallel()
	w, _ := libreChatProject(t, newLibreChat(t, release{}).URL, "librechat-compat")
	ask(w, "look1").Exits(1, "did not show the shell tool")
}

func TestAnImageReachesTheAgentOrIsRefused(t *testing.T) {
	t.Parallel()
	const png = "\x89PNG\r\n\x1a\n"
	send := func(w *rig.World, image string) rig.Result {
		return w.Run("room", "send", "r", "1", "see", "--file", w.Write("shot.png", image), "--wait")
	}
	for kind, r := range map[string]release{"librechat-compat": {}, "librechat-native": {patched: true}} {
		w := libreChatRoom(t, newLibreChat(t, r).URL, kind, "agent_1")
		send(w, png).OK()
		rig.Contains(t, answer(w, "two"), "user:see<data:image/png> answer user:two")
		send(w, png+strings.Repeat("x", 5<<19)).Exits(1, "3 MiB")
	}
	w := libreChatRoom(t, newLibreChat(t, release{patched: true, earlierPatch: true}).URL, "librechat-native", "agent_1")
	send(w, png).Exits(1, "earlier patch")
}

func TestParametersAreSentAndARateLimitIsRetried(t *testing.T) {
	t.Parallel()
	host := newLibreChat(t, release{})
	w := libreChatRoom(t, host.URL, "librechat-compat", "agent_1")
	w.Run("room", "chat", "edit", "r", "1", "--param", "temperature=0.5", "--param", "store=true").OK()
	host.refuseIn(1, http.StatusTooManyRequests)
	rig.Contains(t, ask(w, "one").OK().Stdout, "system:S system:D user:one")
	rig.Equal(t, "temperature", host.seen()[2].Temperature, 0.5)
	rig.Equal(t, "stored", host.seen()[2].Store, false)
}

func TestLibreChatsFailuresAreNamed(t *testing.T) {
	t.Parallel()
	host := newLibreChat(t, release{handsBack: true})
	for _, c := range []struct{ kind, agent, prompt, code string }{
		{"librechat-native", "agent_1", "one", "LIBRECHAT_NOT_PATCHED"},
		{"librechat-compat", "agent_1", "break", "STREAM_BROKEN"},
		{"librechat-compat", "agent_1", "error", "BACKEND_FAILED"},
		{"librechat-compat", "agent_1", "failed", "BACKEND_FAILED"},
		{"librechat-compat", "=agent_9", "one", "MODEL_NOT_FOUND"},
		{"librechat-compat", "Nobody", "one", "MODEL_NOT_FOUND"},
	} {
		w := libreChatRoom(t, host.URL, c.kind, c.agent)
		ask(w, c.prompt).Exits(1)
		rig.Contains(t, w.Run("room", "show", "r", "--json").OK().Stdout, c.code)
	}
	w := libreChatRoom(t, host.URL, "librechat-compat", "agent_1")
	ask(w, "incomplete").OK()
	rig.Contains(t, w.Run("room", "show", "r", "--json").OK().Stdout, `"length"`)
}

func TestAgentsAreListedAndTheKeyIsCheckedAgainstTheirAPI(t *testing.T) {
	t.Parallel()
	w := libreChatRoom(t, newLibreChat(t, release{}).URL, "librechat-compat", "agent_1")
	rig.Contains(t, w.Run("backend", "models").OK().Stdout, "lc/agent_1  Researcher")
	rig.Equal(t, "state", statusOf(w, "lc").State, "READY")
	rig.Equal(t, "problem", statusOf(w.With("AGENT_KEY=wrong"), "lc").Problem.Code, "KEY_REFUSED")
	w.Feed("wrong", "backend", "key", "lc").Exits(1, "KEY_REFUSED")
	w.Feed("sk-no-permission", "backend", "key", "lc").Exits(1, "Remote Agents permission")
}

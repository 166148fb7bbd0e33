package api

import (
	"strings"
	"testing"

	"multichat/test/rig"
)

func TestAClientAttachesByPathOnlyIfItMayRunCommands(t *testing.T) {
	w := world(t)
	byPath := value{args{"text": "q", "models": "local/alpha", "files": []string{w.Write("notes.txt", "private")}}}.get()
	rest := serve(w)
	rig.Equal(t, "the refusal", decode(t, rest.do("POST", "/api/ask", byPath).text).get("error", "code"), "COMMANDS_NOT_ALLOWED")
	asked := rest.do("POST", "/api/ask", `{"text": "q", "models": ["local/alpha"], "attachments": [{"name": "a.txt", "text": "given", "base64": null}, {"name": "b", "base64": "R0lGODlh"}]}`).ok()
	rig.Contains(t, asked.get("answers", 0, "content"), "a.txt:\n```\ngiven\n```")
	rig.Equal(t, "the image", asked.get("attachments", 1, "type"), "image/gif")
	rest.do("POST", "/api/ask", `{"text": "q", "attachments": [{"name": "b", "base64": "data:image/gif;base64,R0lGODlh"}]}`).refused(400, "USAGE")

	late := rest.do("POST", "/api/ask", `{"text": "stall", "timeoutSeconds": 0.05}`).ok()
	rig.Equal(t, "timedOut", late.get("timedOut"), "true")
	rig.Equal(t, "still at work", rest.do("POST", "/api/rooms/"+late.get("room")+"/stop", "").ok().get("dropped", 0, "name"), "local/alpha")

	trusted := serve(w, "--allow-commands")
	rig.Contains(t, trusted.do("POST", "/api/ask", byPath).ok().get("answers", 0, "content"), "private")
	trusted.do("POST", "/api/ask", `{"text": "q", "files": ["-"]}`).refused(400, "ATTACHMENT_UNREADABLE")
}

func TestAValueOfAnotherTypeIsTakenWhereItsMeaningIsPlain(t *testing.T) {
	w := world(t)
	rest := serve(w)
	rest.do("POST", "/api/rooms", `{"name": 7, "models": "[\"local/alpha\"]", "chats": "2", "tools": "false", "params": {"seed": 9007199254740993}}`).ok()
	rig.Contains(t, w.Run("room", "show", "7", "--json").OK().Stdout, `"seed": 9007199254740993`, `"Chat 2"`)
	for _, chat := range []string{"2", "2.0"} {
		rest.do("POST", "/api/rooms/7/stop", `{"chat": `+chat+`}`).ok()
	}
	for _, wrong := range []string{`"chats": "two"`, `"chats": 1.5`, `"tools": "yes"`, `"system": true`, `"models": "a/b c/d"`, `"params": "x=1"`} {
		rest.do("POST", "/api/rooms", `{"name": "other", `+wrong+`}`).refused(400, "USAGE")
	}
}

func TestLongPromptsAreNotEchoedWhole(t *testing.T) {
	w := rig.New(t)
	t.Parallel()
	models := rig.NewModelServer(t, func(turn *rig.Turn) {
		if len(turn.Messages) > 2 {
			turn.Stall(nil)
		}
		turn.Say(strings.Repeat("answer ", 400) + "verdict")
	})
	w.Set("backends", []args{{"name": "local", "kind": "openai", "url": models.URL, "parallel": 4}})
	rest, long := serve(w), strings.Repeat("é", 60000)+"THE END"
	short := func(r reply, parts ...string) {
		t.Helper()
		r.ok()
		rig.Contains(t, r.text, append(parts, "59507 more characters")...)
		rig.Omits(t, r.text, "THE END")
	}
	prompt := value{args{"text": long}}.get()
	short(rest.do("POST", "/api/rooms", value{args{"name": "r", "models": "local/alpha", "chats": 4, "system": long}}.get()))
	rig.Equal(t, "a setting that is read", rest.do("GET", "/api/rooms/r", "").ok().get("system") == long, true)
	rest.do("PATCH", "/api/rooms/r", `{"system": "Be brief."}`).ok()

	short(rest.do("POST", "/api/rooms/r/broadcast?wait=true", prompt), "verdict", "read_messages")
	short(rest.do("GET", "/api/rooms/r/wait", ""), "verdict")
	for _, whole := range []string{"/api/rooms/r?whole=true", "/api/rooms/r/chats/1/messages", "/api/rooms/r/export?format=json"} {
		rig.Contains(t, rest.do("GET", whole, "").text, "THE END")
	}
	for range 2 {
		rest.do("POST", "/api/rooms/r/broadcast", prompt).ok()
	}
	short(rest.do("GET", "/api/rooms/r?last=0", ""))
	short(rest.do("POST", "/api/rooms/r/stop", `{"chat": 1}`))
	rig.Contains(t, rest.do("POST", "/api/rooms/r/stop", `{"whole": true}`).text, "THE END")
}

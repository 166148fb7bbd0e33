//go:build unix

package backends

import (
	"strings"
	"testing"

	"multichat/test/rig"
)

func TestParametersAndHeadersGoWithEachRequestAndHeadersAreNeverShown(t *testing.T) {
	t.Parallel()
	const literal, inVariable = "plum-tree-17", "pear-tree-42"
	server := rig.NewModelServer(t, func(turn *rig.Turn) {
		if turn.Last().Content == "fail" {
			turn.Fail(400, `{"error":"got `+turn.Request.Header.Get("X-Team")+` and `+turn.Request.Header.Get("X-Fruit")+`"}`)
		} else {
			turn.Say("ok")
		}
	})
	bare := rig.New(t)
	w := bare.With("TEAM=" + inVariable)
	shown := ""
	run := func(args ...string) rig.Result {
		result := w.Run(args...)
		shown += result.Stdout + result.Stderr
		return result
	}
	run("backend", "add", "b", server.URL, "--json", "--header", "X-Team: Token ${TEAM}", "--header", "X-Fruit: "+literal,
		"--param", "seed=9007199254740992", "--param", `safetySettings={"blockLevel":"LOW","a/b":1,"gone":1}`, "--param", "top_p=0.5", "--param", "tool_choice=auto").OK()
	run("backend", "edit", "b", "--param", "seed=9007199254740993", "--json").OK()
	run("room", "create", "r", "--model", "b/alpha", "--chats", "1", "--param", "top_p=null", "--param", `safetySettings={"gone":null,"More":2}`).OK()
	run("room", "send", "r", "1", "hi", "--wait").OK()
	turn := server.Turns()[0]
	rig.Contains(t, string(turn.Body), `"seed":9007199254740993`, `"safetySettings":{"More":2,"a/b":1,"blockLevel":"LOW"}`)
	rig.Omits(t, string(turn.Body), "top_p", "tool_choice")
	rig.Equal(t, "the headers", turn.Request.Header.Get("X-Team")+", "+turn.Request.Header.Get("X-Fruit"), "Token "+inVariable+", "+literal)

	run("room", "send", "r", "1", "fail", "--wait").Exits(1, "got [key] and [key]")
	run("backend", "edit", "b", "--header", literal).Exits(2, "Name: value")
	run("backend", "edit", "b", "--param", "Model=x").Exits(2, "cannot be a parameter")
	run("config", "set", "backends", `[{"name":"c","url":"http://127.0.0.1:1","headers":["X: `+literal+`"]}]`).Exits(2, "must be a JSON object")
	run("config", "set", "backends", `[{"headers":{"X":"`+literal+`"},"Headers":{}}]`).Exits(2, "two values")
	for _, command := range []string{"backend list", "backend list --json", "backend status --json", "backend status --diagnostics", "config show", "config get backends", "room show r --json"} {
		run(strings.Fields(command)...).OK()
	}
	run("config", "set", "backends", w.Run("config", "get", "backends").OK().Stdout).Exits(2, "only stands for a value")
	rig.Contains(t, bare.Run("backend", "status", "b").Stdout, "takes its value from TEAM, which is not set")
	shown += w.In(w.Repo("repo")).Run("session", "--", "env").OK().Stdout
	rig.Contains(t, shown, "X-Fruit: ***", "MULTICHAT_SLOT=")

	run("backend", "edit", "b", "--unset-header", "x-fruit", "--unset-param", "seed").OK()
	rig.Omits(t, w.Run("backend", "list").OK().Stdout, "X-Fruit", "seed")
	run("config", "set", "backends", `[{"name":"c","url":"`+server.URL+`","headers":{"X-Fruit":"`+literal+`"},"params":{"topK":1}}]`).OK()
	rig.Contains(t, w.Run("backend", "list").OK().Stdout, "c sends topK=1, X-Fruit: ***")
	rig.Omits(t, shown, literal, inVariable)
}

func TestAHostedServiceIsAddedByItsNameAlone(t *testing.T) {
	t.Parallel()
	w := rig.New(t).With("MISTRAL_API_KEY=")
	rig.Contains(t, w.Run("backend", "add", "mistral", "--param", "temperature=0").OK().Stdout, "MISTRAL_API_KEY, which is not set")
	rig.Contains(t, w.Run("backend", "list").OK().Stdout, "https://api.mistral.ai/v1", "stream_options=null, temperature=0")
	w.Run("backend", "add", "mistrel").Exits(2, "These need only their name")
}

func TestTheFormKeepsAHeaderThatItDoesNotShow(t *testing.T) {
	t.Parallel()
	w, server := rig.New(t), rig.NewModelServer(t, func(turn *rig.Turn) { turn.Say("ok") })
	w.Run("backend", "add", "b", server.URL, "--header", "X-Fruit: plum-tree", "--param", `stop="1"`).OK()
	term := w.Terminal(100, 40)
	term.Await("Rooms")
	term.Press("6")
	term.Await("b backends")
	term.Press("b")
	term.Await("READY", "X-Fruit: ***")
	term.Press("n")
	term.Await("New backend")
	term.Press("Down")
	term.Await("[openai]", "https://api.openai.com/v1")
	term.Press("Escape")
	term.Await("enter edit")
	term.Press("e")
	term.Await("Edit b", `stop="1"`)
	term.Press("BTab", "BTab", "BTab", "C-j")
	term.Type("topK=3")
	term.Press("Enter")
	term.Await(`Sends stop="1", topK=3, X-Fruit: ***`)
	w.Run("room", "create", "r", "--model", "b/alpha", "--chats", "1").OK()
	w.Run("room", "send", "r", "1", "hi", "--wait").OK()
	rig.Equal(t, "the header", server.Turns()[0].Request.Header.Get("X-Fruit"), "plum-tree")
}

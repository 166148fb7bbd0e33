package ask

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"multichat/test/rig"
)

func TestASlipInAModelsNameIsCaughtWhereverOneIsNamed(t *testing.T) {
	w := withRoom(t)
	for _, command := range [][]string{
		{"ask", "q"}, {"room", "create", "new"}, {"room", "chat", "add", "r"}, {"room", "chat", "edit", "r", "1"}, {"room", "compile", "r"},
	} {
		w.Run(append(command, "--model", "s/alhpa")...).Exits(2, "MODEL_NOT_FOUND", `did you mean "s/alpha"`, "s/=alhpa")
	}
	w.Run("ask", "q", "-m", "beta").Exits(2, "MODEL_INVALID", `did you mean "s/beta"`)
	w.Run("ask", "q", "-m", "ss/beta").Exits(2, "BACKEND_NOT_FOUND", `did you mean "s/beta"`)
	w.room("chat", "edit", "r", "1", "--model", "s/alpha,s/beta").Exits(2, "takes one")

	w.room("create", "two", "--model", "s/=alhpa,s/beta,").OK()
	w.room("chat", "edit", "two", "1", "--model", "s/alhpa", "--name", "as a form saves it").OK()
	rig.Contains(t, w.room("broadcast", "two", "q", "--wait").OK().Stdout, "alhpa on q", "beta on q")
}

func TestAServerThatGivesNoListHasNoSay(t *testing.T) {
	w := newWorld(t, echo)
	silent := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }))
	t.Cleanup(silent.Close)
	gone := httptest.NewServer(nil)
	gone.Close()
	w.Set("backends", []object{
		{"name": "silent", "kind": "openai", "url": silent.URL},
		{"name": "managed", "kind": "openai", "url": gone.URL, "command": []string{"git", "init", w.Path("started")}},
	})
	w.room("create", "r", "--model", "silent/alhpa,managed/alhpa").OK()
	rig.Equal(t, "the managed server having started", w.Exists("started"), false)
}

func TestAChatsParametersAreSetChangedAndRemoved(t *testing.T) {
	w := newWorld(t, echo)
	w.room("create", "r", "--model", "s/alpha,s/beta", "--param", "temperature=0.2", "--param", `stop=["a,b"]`).OK()
	w.room("chat", "edit", "r", "2", "--param", "reasoning_effort=low", "--unset-param", "temperature").OK()
	w.room("chat", "edit", "r", "2", "--unset-param", "temperature").Exits(2, "PARAM_INVALID", "reasoning_effort, stop")
	w.room("chat", "add", "r", "--param", "temperature").Exits(2, "KEY=VALUE")
	for chat, want := range map[string]string{"1": `0.2["a,b"]`, "2": `["a,b"]"low"`} {
		w.room("send", "r", chat, "q", "--wait").OK()
		fields := w.last().Fields
		rig.Equal(t, "the request of chat "+chat, string(fields["temperature"])+string(fields["stop"])+string(fields["reasoning_effort"]), want)
	}
	rig.Contains(t, w.room("show", "r").OK().Stdout, "temperature=0.2", "reasoning_effort=low")
}

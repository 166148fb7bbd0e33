package api

import (
	"io"
	"os"
	"runtime"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"multichat/test/rig"
)

const ping = `{"jsonrpc":"2.0","id":1,"method":"ping"}`

func TestEveryDoorHasTheSameGate(t *testing.T) {
	w := world(t)
	w.Set("publicUrl", "http://chat.example.test:8080/")
	s := serve(w)
	w.Run("room", "create", "r", "--tools").OK()
	action := decode(t, w.Run("room", "chat", "action", "r", "1", "--json").OK().Stdout)
	asChat := s
	asChat.token = action.get("secret")
	for path, door := range map[string]struct {
		server
		body string
	}{
		"/mcp": {s, ping}, "/api/rooms/r/stop": {s, "{}"},
		"/actions/" + action.get("room") + "/" + action.get("chat") + "/list_chats": {asChat, "{}"},
	} {
		post := func(headers ...string) reply { return door.do("POST", path, door.body, headers...) }
		for _, wrong := range []string{"", "Bearer", "Bearer " + door.token[1:], "Bearer " + door.token + "A", "Basic " + door.token, door.token} {
			post("Authorization", wrong).refused(401, "UNAUTHORIZED")
		}
		for _, host := range []string{"other.example.test", "localhost.example.test", "127.0.0.1.example.test:4317", "192.0.2.1"} {
			post("Host", host).refused(403, "HOST_REFUSED")
		}
		for _, origin := range []string{"http://other.example.test", "null", "http://localhost:3000", "http://chat.example.test"} {
			post("Origin", origin).refused(403, "ORIGIN_REFUSED")
		}
		for _, fine := range [][]string{
			{"Origin", s.url}, {"Origin", "http://chat.example.test:8080"}, {"Host", "LOCALHOST:9"}, {"Host", "[::1]:4317"},
			{"Host", "chat.example.test:8080"}, {"Authorization", "bearer " + door.token},
		} {
			rig.Equal(t, path+" with "+fine[1], post(fine...).status, 200)
		}
		full := door.body + strings.Repeat(" ", 1<<20-len(door.body))
		rig.Equal(t, path+" with 1 MB", door.do("POST", path, full).status, 200)
		door.do("POST", path, full+" ").refused(413, "BODY_TOO_LARGE")
		door.do("POST", path, strings.Repeat(full, 16)).refused(413, "BODY_TOO_LARGE")
		door.do("POST", path, full+" ", "Expect", "100-continue").refused(413, "BODY_TOO_LARGE")
		door.stream("POST", path, io.MultiReader(strings.NewReader(full+" "))).refused(413, "BODY_TOO_LARGE") // of unknown length, so chunked
		for _, bad := range []string{"{", "{} {}", "{'a':1}"} {
			door.do("POST", path, bad).refused(400, "JSON_INVALID")
		}
	}
	for _, path := range []string{"/", "/api/openapi.json", "/api/events", "/nowhere", "/api/rooms?token=" + s.token} {
		s.do("GET", path, "", "Authorization", "").refused(401, "UNAUTHORIZED")
	}
}

func TestErrorsHaveTheCodeAndHintOfTheCLI(t *testing.T) {
	w := world(t)
	s := serve(w)
	s.do("POST", "/api/rooms", `{"name":"r"}`).ok()
	for _, c := range []struct {
		command, method, path, body string
		status                      int
	}{
		{"room show nope", "GET", "/api/rooms/nope", "", 404},
		{"room create r", "POST", "/api/rooms", `{"name":"r"}`, 409},
		{"room broadcast r hi", "POST", "/api/rooms/r/broadcast", `{"text":"hi"}`, 400},
		{"room create x --chats 99", "POST", "/api/rooms", `{"name":"x","chats":99}`, 400},
		{"diff 7", "GET", "/api/sessions/7/diff", "", 404},
	} {
		got := s.do(c.method, c.path, c.body)
		e := decode(t, got.text).at("error")
		rig.Equal(t, c.command, "multichat: "+e.get("code")+": "+e.get("message")+"\n"+e.get("hint")+"\n", w.Run(strings.Fields(c.command)...).Stderr)
		rig.Equal(t, c.command+"'s status", got.status, c.status)
	}
	for _, body := range []string{``, `[]`, `{"name": true}`, `{"name":"x","Tools":true}`, `{"name":"x","chats":1.5}`, `{"name":"x","chats":1e30}`} {
		s.do("POST", "/api/rooms", body).refused(400, "USAGE")
	}
	for _, query := range []string{"?last=x", "?last=-1", "?last=1&last=2", "?room=other", "?nope=1", "?last=%zz", "/wait?timeoutSeconds=601"} {
		s.do("GET", "/api/rooms/r"+query, "").refused(400, "USAGE")
	}
	s.do("GET", "/api/rooms/r/compile", "").refused(404, "COMPILE_NOT_FOUND")
	s.do("PUT", "/api/rooms", "").refused(405, "METHOD_NOT_ALLOWED")

	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(`{"system":"é"}` + "\r\n")
	rig.Must(t, err)
	for _, body := range []string{wide, "\ufeff" + `{"system":"é"}`} {
		rig.Equal(t, "a body that PowerShell saved", s.do("PATCH", "/api/rooms/r", body).ok().get("system"), "é")
	}
	w.Set("publicUrl", "chat.example.test")
	s.do("GET", "/api/rooms", "").refused(500, "CONFIG_INVALID")
}

func TestCommandsAreAbsentUnlessAllowed(t *testing.T) {
	w := world(t)
	s := serve(w)
	described := s.do("GET", "/api/openapi.json", "").text
	for tool, err := range connect(t, stdio(w)).Tools(t.Context(), nil) {
		rig.Must(t, err)
		described += tool.Name
	}
	rig.Contains(t, described, "get_diff")
	rig.Omits(t, described, "start_session", "run_command", "wait_command", "interrupt_command", "close_session", "resume_sessions", "rename_session", "commit_session", "sync_session", "push_session", "check_session", "land_sessions", "stop_landing", "set_project", "send_prompt", "wait_agents",
		"start_race", "send_to_race", "check_race", "stop_race", "pick_race", "delete_race")
	s.do("POST", "/api/sessions", "{}").refused(405, "METHOD_NOT_ALLOWED")
	s.do("POST", "/api/sessions/1/run", `{"command":"true"}`).refused(404, "ROUTE_NOT_FOUND")
	s.do("DELETE", "/api/sessions/1", "").refused(404, "ROUTE_NOT_FOUND")
	rig.Contains(t, s.do("POST", "/mcp", `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"start_session"}}`).text, "unknown tool")
}

func TestTheGeneratedTokenIsPrivateKeptAndRenewable(t *testing.T) {
	w := world(t)
	first, second := serve(w), serve(w)
	rig.Equal(t, "the second server's token", second.token, first.token)
	file := decode(t, first.Stdout()).get("tokenFile")
	info, err := os.Stat(file)
	rig.Must(t, err)
	if runtime.GOOS != "windows" { // there the folder's access list guards it
		rig.Equal(t, "the file's mode", info.Mode().Perm(), 0o600)
	}
	events := first.open("GET", "/api/events", nil)
	defer events.Body.Close()

	second.token = strings.TrimSpace(w.Run("mcp", "token", "--renew").OK().Stdout)
	first.do("GET", "/api/rooms", "").refused(401, "UNAUTHORIZED")
	second.do("GET", "/api/rooms", "").ok()
	_, err = io.ReadAll(events.Body) // the old token's stream ends
	rig.Must(t, err)
	first.stop()
	rig.Omits(t, first.Stdout()+first.Stderr(), first.token, second.token)

	w.Write(file, "")
	second.do("GET", "/api/rooms", "", "Authorization", "Bearer ").refused(401, "UNAUTHORIZED")
	w.Run("mcp", "token").Exits(1, "TOKEN_INVALID", "--renew")
	w.Run("mcp", "token", "--renew").OK()
}

func TestTheVariablesTokenReachesNoSession(t *testing.T) {
	const token = "a-token-for-this-test"
	w := world(t).With("MULTICHAT_MCP_TOKEN=" + token)
	s, repo := serve(w, "--allow-commands"), w.Repo("shop")
	rig.Equal(t, "the token", s.token, token)
	s.do("POST", "/api/sessions", value{args{"project": repo, "shell": plainShell}}.get()).ok()
	list := rig.OnWindows("set", "env")
	for _, env := range []string{
		s.do("POST", "/api/sessions/1/run", value{args{"command": list}}.get()).text,
		w.Feed(list+"\n", "session", "--project", repo, "--shell", plainShell).OK().Stdout,
	} {
		rig.Contains(t, env, "MULTICHAT_SLOT=")
		rig.Omits(t, env, token)
	}
	s.do("DELETE", "/api/sessions/1", "").ok()
}

func TestServeRefusesABadStart(t *testing.T) {
	w := world(t)
	listen := []string{"serve", "--listen", "127.0.0.1:0"}
	w.With("MULTICHAT_MCP_TOKEN=short").Run(listen...).Exits(2, "TOKEN_INVALID")
	w.Run("serve", "--listen", "4317").Exits(2, "USAGE")
	w.Run("serve", "--listen", strings.TrimPrefix(serve(w).url, "http://")).Exits(3, "LISTEN_FAILED")
	w.Set("backends", []args{{"name": "paid", "kind": "openai", "url": "http://127.0.0.1:1", "keyEnv": "PAID_KEY"}})
	refusal := w.With("PAID_KEY=the-same-long-secret", "MULTICHAT_MCP_TOKEN=the-same-long-secret").Run(listen...).Exits(2, "TOKEN_INVALID", "paid")
	rig.Omits(t, refusal.Stderr, "the-same-long-secret")
}

package api

import (
	"maps"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"slices"
	"strings"
	"testing"

	"multichat/test/rig"
)

var plainShell = rig.OnWindows("cmd", "sh")

// story takes a room from create to compile, and a session from start to close.
func story(w *rig.World, c client) {
	t := w.T
	c.call("create_room", args{"name": "a/b review", "models": []string{"local/alpha", "local/beta"}})
	room := c.call("broadcast", args{"room": "a/b review", "text": "hello <&>", "wait": true}).at("answers")
	rig.Equal(t, "the second answer", room.get("chats", 1, "messages", 1, "content"), "beta heard hello <&>")
	compiled := c.call("compile_room", args{"room": room.get("id")})
	rig.Contains(t, compiled.get("content"), "alpha heard hello", "beta heard hello")
	rig.Contains(t, w.Run("room", "show", "a/b review").OK().Stdout, "beta heard hello")

	session := c.call("start_session", args{"project": w.Repo("shop"), "task": "fix login", "shell": plainShell})
	id := session.get("id")
	rig.Equal(t, "the session in status", w.Status().Sessions[0].ID, id)
	ran := c.call("run_command", args{"session": id, "command": rig.OnWindows(
		"echo work>new.txt& echo %PORT%& cmd /c exit 7", "echo work > new.txt; echo $PORT; (exit 7)")})
	rig.Equal(t, "the outcome", ran.get("state")+" "+ran.get("exitCode")+" "+strings.TrimSpace(ran.get("output")), "DONE 7 "+session.get("port"))
	rig.Equal(t, "released", c.call("close_session", args{"session": id}).get("released"), "true")
	rig.Equal(t, "live sessions", len(w.Status().Sessions), 0)
	rig.Equal(t, "the work", w.Read(session.get("workspace")+"/new.txt"), rig.OnWindows("work\r\n", "work\n"))
}

// tour uses the tools that the story does not, on what the story left.
func tour(w *rig.World, c client) {
	t := w.T
	in := func(more args) args {
		all := args{"room": "tour"}
		maps.Copy(all, more)
		return all
	}
	rig.Equal(t, "models", c.call("list_models", nil).get("models"), `["local/alpha","local/beta"]`)
	rig.Contains(t, c.call("get_compile", args{"room": "a/b review"}).get("content"), "beta heard hello")
	rig.Equal(t, "the new name", c.call("update_room", args{"room": "a/b review", "name": "tour", "system": nil}).get("name"), "tour")
	asked := c.call("ask", args{"text": "once", "models": []string{"local/alpha", "local/beta"}})
	rig.Equal(t, "the second answer", asked.get("answers", 1, "content"), "beta heard once")
	c.call("delete_room", args{"room": asked.get("room"), "confirm": asked.get("name")})
	rig.Equal(t, "the backend", c.call("get_backend_status", nil).get("backends", 0, "state"), "READY")
	rig.Contains(t, c.call("export_room", in(nil)).get("markdown"), "beta heard hello")
	c.call("add_chat", in(args{"name": "third", "model": "local/alpha"}))
	rig.Equal(t, "the model", c.call("update_chat", in(args{"chat": "third", "model": "local/beta"})).get("model"), "local/beta")

	c.call("send_message", in(args{"chat": "third", "text": "fail"}))
	rig.Equal(t, "after a wait", c.call("wait_room", in(nil)).get("state"), "BLOCKED")
	rig.Contains(t, c.call("get_room_status", in(nil)).get("chats", 2, "error"), "out of order")
	c.refuses("ROOM_NOT_SETTLED", "compile_room", in(nil))
	rig.Equal(t, "retried", c.call("retry_room", in(nil)).get("chats", 0, "name"), "third")
	rig.Equal(t, "dropped", c.call("stop_room", in(args{"chat": "third"})).get("dropped", 0, "prompts", 0, "content"), "fail")
	rig.Equal(t, "timedOut", c.call("send_message", in(args{"chat": "3", "text": "stall", "wait": true, "timeoutSeconds": 0.05})).get("timedOut"), "true")
	c.refuses("ROOM_NOT_SETTLED", "wait_room", in(args{"timeoutSeconds": 0}))
	c.call("stop_room", in(nil))
	rig.Equal(t, "a wait of no time", c.call("wait_room", in(args{"timeoutSeconds": 0})).get("state"), "SETTLED")

	c.call("send_message", in(args{"chat": 1, "text": "again", "wait": true}))
	page := c.call("read_messages", in(args{"chat": "1", "limit": 2}))
	rig.Equal(t, "the latest page", page.get("messages", 0, "content"), "again")
	page = c.call("read_messages", in(args{"chat": "1", "limit": 2, "before": page.get("before")}))
	rig.Equal(t, "the first page", page.get("messages", 0, "content")+page.get("before"), "hello <&>")
	rig.Equal(t, "the last message", c.call("get_room", in(args{"last": 1})).get("chats", 0, "messages", 0, "content"), "alpha heard again")
	rig.Equal(t, "regenerated", c.call("regenerate", in(args{"chat": "1", "wait": true})).get("answers", "chats", 0, "messages", 1, "content"), "alpha heard again")
	c.refuses("PROMPT_CHANGED", "edit_prompt", in(args{"chat": "1", "text": "anew", "promptId": 1}))
	rig.Equal(t, "edited", c.call("edit_prompt", in(args{"chat": "1", "text": "anew", "wait": true})).get("answers", "chats", 0, "messages", 1, "content"), "alpha heard anew")
	rig.Equal(t, "by prompt", c.call("export_room", in(args{"format": "json", "by": "prompt"})).get("room", "prompts", 0, "answers", 1, "messages", 0, "content"), "beta heard hello <&>")
	c.call("clear_chat", in(args{"chat": "1"}))
	c.call("delete_chat", in(args{"chat": "third"}))
	left := c.call("archive_room", in(nil))
	rig.Equal(t, "what is left", left.get("chats", 0, "messageCount")+" "+left.get("chats", 2), "0 null")
	rig.Equal(t, "current rooms", c.call("list_rooms", nil).get("rooms"), "[]")
	rig.Equal(t, "archived rooms", c.call("list_rooms", args{"shelf": "archived"}).get("rooms", 0, "name"), "tour")
	c.call("restore_room", in(nil))
	c.refuses("CONFIRMATION_REQUIRED", "delete_room", in(args{"confirm": "other"}))
	c.call("delete_room", in(args{"confirm": "tour"}))
	c.refuses("ROOM_NOT_FOUND", "get_room", in(nil))
	c.refuses("USAGE", "list_rooms", args{"shelf": "attic"})

	id := c.call("get_history", nil).get("sessions", 0, "id")
	rig.Equal(t, "the verdict", c.call("list_cleanup_verdicts", nil).get("verdicts", 0, "verdict"), "KEEP")
	rig.Contains(t, c.call("get_diff", args{"session": id}).get("patch"), "+work")
	c.refuses("USAGE", "get_diff", args{"session": id, "other": id})
	rig.Equal(t, "the comments", c.call("list_comments", args{"session": id}).get("comments"), "[]")
	session := args{"session": c.call("start_session", args{"resume": id, "shell": plainShell}).get("id")}
	c.call("run_command", args{"session": "CHAT-1", "command": ":hold printer"})
	rig.Equal(t, "the lock", c.call("list_locks", nil).get("locks", 0, "resource"), "printer")
	lease := strings.TrimSpace(w.Run("lease", "new", "--session", "1", "--owner", "robot").OK().Stdout)
	rig.Equal(t, "the lease", c.call("list_leases", nil).get("leases", 0, "owner"), "robot")
	w.Run("lease", "close", lease).OK()
	c.call("run_command", args{"session": "1", "command": rig.OnWindows("ping -n 600 127.0.0.1", "sleep 600"), "timeoutSeconds": 0})
	rig.Equal(t, "the task", c.call("get_status", nil).get("sessions", 0, "task"), "fix login")
	rig.Equal(t, "after an interrupt", c.call("interrupt_command", session).get("exitCode"), "130")
	rig.Equal(t, "after a wait", c.call("wait_command", session).get("exitCode"), "130")
	on := func(more args) args {
		maps.Copy(more, session)
		return more
	}
	job := c.call("exec", on(args{"program": rig.OnWindows([]string{"ping", "-n", "600", "127.0.0.1"}, []string{"sleep", "600"}), "detach": true}))
	rig.Equal(t, "a job", job.get("job")+" "+c.call("list_jobs", session).get("jobs", 0, "state"), "1 RUNNING")
	rig.Equal(t, "after a short wait", c.call("wait_job", on(args{"job": 1, "timeoutSeconds": 0})).get("state"), "RUNNING")
	rig.Equal(t, "after a stop", c.call("stop_job", on(args{"job": 1})).get("state"), "STOPPED")
	c.call("close_session", session)
	c.refuses("SESSION_FINISHED", "wait_command", session)

	c.refuses("DIRTY", "merge_session", session)
	c.refuses("FILES_CHANGED", "commit_session", on(args{"seen": "0123"}))
	seen := c.call("list_uncommitted", session).get("tree")
	rig.Equal(t, "committed", c.call("commit_session", on(args{"message": "the work", "seen": seen})).get("changed"), "true")
	job = c.call("exec", on(args{"program": []string{"git", "log", "-1"}}))
	rig.Contains(t, job.get("state")+" "+job.get("exitCode")+" "+job.get("output"), "DONE 0 ", "the work")
	rig.Equal(t, "synced", c.call("sync_session", session).get("changed"), "false")
	rig.Equal(t, "checked", c.call("check_session", on(args{"check": "git status"})).get("state"), "PASSED")
	red := c.call("land_sessions", args{"sessions": []string{id}, "check": "git nonsense"})
	rig.Equal(t, "a red landing", red.get("landings", 0, "code"), "LAND_CHECK_FAILED")
	rig.Equal(t, "listed", c.call("list_landings", args{"wait": true}).get("landings", 0, "state"), "FAILED")
	c.refuses("NOT_LANDING", "stop_landing", session)
	pushTour(w, c, id)
	rig.Equal(t, "merged", c.call("merge_session", session).get("changed"), "true")
	c.call("discard_session", session)
	rig.Equal(t, "in the trash", c.call("list_trash", nil).get("trash", 0, "session"), id)
	c.call("restore_session", session)
	rig.Equal(t, "resumed", c.call("resume_session", on(args{"shell": plainShell})).get("setup", "state"), "DONE")
	c.call("close_session", session)
	agentTour(w, c, id)
	raceTour(w, c)
}

// pushTour gives the session's repository a remote, and pushes there.
func pushTour(w *rig.World, c client, id string) {
	session, remote := args{"session": id}, w.Path("remote.git")
	c.refuses("NO_REMOTE", "push_session", session)
	if testing.Short() { // the Git under Wine has no sh, which a push to a folder needs
		return
	}
	w.Git(".", "init", "-q", "--bare", remote)
	w.Git(strings.TrimSpace(w.Run("path", id).OK().Stdout), "remote", "add", "origin", remote)
	pushed := c.call("push_session", session)
	rig.Equal(w.T, "what was pushed", w.Git(remote, "rev-parse", pushed.get("branch")), pushed.get("commit"))
}

// raceTour holds a race of one model, whose work is done for it.
func raceTour(w *rig.World, c client) {
	t, repo, it := w.T, w.Repo("track"), args{"race": "tour"}
	// A call gives up before a slow machine is done, and a client then waits on.
	finish := func(tool string, arguments args) value {
		v := c.call(tool, arguments)
		for range 4 {
			if v.get("timedOut") == "true" {
				v = c.call("wait_race", it)
			}
		}
		return v
	}
	started := finish("start_race", args{"task": "Look", "name": "tour", "with": []string{"local/alpha"}, "project": repo, "check": "git status", "wait": true})
	rig.Equal(t, "with nothing changed", started.get("state")+started.get("winner")+started.get("contestants", 0, "state"), "DONEEMPTY")
	c.refuses("NO_WINNER", "pick_race", it)
	w.Write(w.Path(strings.TrimSpace(w.Run("path", started.get("contestants", 0, "session")).OK().Stdout), "new.txt"), "work")
	rig.Equal(t, "who had the follow-up", c.call("send_to_race", args{"race": "tour", "text": "Again"}).get("sent", 0, "contestant"), "local/alpha")
	rig.Equal(t, "the winner", finish("wait_race", it).get("winner"), "local/alpha")
	rig.Equal(t, "checked again", finish("check_race", args{"race": "tour", "wait": true}).get("contestants", 0, "check", "state"), "PASSED")
	rig.Equal(t, "stopped", finish("stop_race", it).get("state"), "STOPPED")
	seen := c.call("get_race", it).get("contestants", 0, "tree")
	rig.Equal(t, "picked", finish("pick_race", args{"race": "tour", "seen": seen}).get("state"), "LANDED")
	rig.Equal(t, "what landed", w.Git(repo, "show", "main:new.txt"), "work")
	rig.Equal(t, "the tally", c.call("list_races", nil).get("tally", 0, "picked"), "1")
	c.call("delete_race", it)
	c.refuses("RACE_NOT_FOUND", "get_race", it)
}

// agentTour runs an agent in a finished session, and brings it back after a kill.
func agentTour(w *rig.World, c client, id string) {
	t := w.T
	w.Set("agents", []args{{"name": "worker", "command": rig.OnWindows([]string{"ping", "-n", "600", "127.0.0.1"}, []string{"sleep", "600"})}})
	c.call("resume_session", args{"session": id, "agent": "worker"})
	rig.Equal(t, "the old task", c.call("rename_session", args{"session": id, "task": "carry on"}).get("previousTask"), "fix login")
	rig.Equal(t, "a further port", c.call("reserve_port", args{"session": id, "name": "api"}).get("variable"), "PORT_API")
	saved := c.call("set_project", args{"project": w.Status().Sessions[0].Project, "env": []string{"API_TOKEN=hunter2"}})
	rig.Equal(t, "a saved secret", saved.get("env", "API_TOKEN"), "***")
	owner, err := os.FindProcess(w.Status().Sessions[0].PID)
	rig.Must(t, err)
	rig.Must(t, owner.Kill())
	w.AwaitSessions(0)
	rig.Equal(t, "the interrupted", c.call("list_interrupted", nil).get("sessions", 0, "task"), "carry on")
	rig.Equal(t, "its agent", c.call("resume_sessions", args{"all": true}).get("sessions", 0, "agentName"), "worker")
	rig.Equal(t, "the prompted", c.call("send_prompt", args{"session": "carry on", "text": "hello"}).get("session"), id)
	rig.Equal(t, "all the prompted", c.call("send_prompt_to_all", args{"text": "hello"}).get("sessions", 0, "session"), id)
	rig.Equal(t, "the awaited", c.call("wait_agents", args{"sessions": []string{id}, "timeoutSeconds": 1}).get("sessions", 0, "session"), id)
	c.call("close_session", args{"session": id})
}

func TestGoClientOverHTTP(t *testing.T) {
	w := world(t)
	story(w, goClient(t, serve(w, "--allow-commands").transport()))
}

func TestGoClientOverStdioUsesEveryTool(t *testing.T) {
	w := world(t)
	c := goClient(t, stdio(w, "--allow-commands"))
	story(w, c)
	tour(w, c)
}

// The client here knows only what the OpenAPI document says.
func TestRESTIsAsItsDocumentSaysAndMatchesTheTools(t *testing.T) {
	w := world(t)
	s := serve(w, "--allow-commands")
	type route struct {
		method, path string
		value
	}
	routes := map[string]route{}
	for path, methods := range s.do("GET", "/api/openapi.json", "").ok().at("paths").any.(args) {
		for method, op := range methods.(args) {
			routes[value{op}.get("operationId")] = route{strings.ToUpper(method), path, value{op}}
		}
	}
	used := map[string]bool{"stream_events": true}
	c := client{t, func(tool string, arguments args) value {
		t.Helper()
		r, query, body := routes[tool], url.Values{}, args{}
		used[tool] = true
		maps.Copy(body, arguments)
		parameters, _ := r.at("parameters").any.([]any)
		for _, p := range parameters {
			name := value{p}.get("name")
			if given := (value{arguments}).get(name); (value{p}).get("in") == "path" {
				r.path = strings.Replace(r.path, "{"+name+"}", url.PathEscape(given), 1)
			} else if body[name] != nil {
				query.Set(name, given)
			}
			delete(body, name)
		}
		text := ""
		if r.at("requestBody").any != nil {
			text = value{body}.get()
		}
		got := s.do(r.method, r.path+"?"+query.Encode(), text)
		if got.status == 200 {
			conforms(t, got.ok(), r.at("responses", "200", "content", "application/json", "schema"))
		}
		return decode(t, got.text)
	}}
	story(w, c)
	tour(w, c)

	tools := []string{"stream_events"}
	for tool, err := range connect(t, s.transport()).Tools(t.Context(), nil) {
		rig.Must(t, err)
		tools = append(tools, tool.Name)
		rig.Equal(t, tool.Name+" is read-only", tool.Annotations.ReadOnlyHint, routes[tool.Name].method == "GET")
		if routes[tool.Name].method == "DELETE" {
			rig.Equal(t, tool.Name+" is destructive", *tool.Annotations.DestructiveHint, true)
		}
		rig.Contains(t, w.Read(rig.Source()+"/docs/api.md"), "`"+tool.Name+"` | `"+routes[tool.Name].method+" "+routes[tool.Name].path+"`")
	}
	slices.Sort(tools)
	rig.Equal(t, "the routes", strings.Join(slices.Sorted(maps.Keys(routes)), " "), strings.Join(tools, " "))
	rig.Equal(t, "the operations tested", strings.Join(slices.Sorted(maps.Keys(used)), " "), strings.Join(tools, " "))
}

func TestInspector(t *testing.T) {
	w := world(t)
	program := rig.Need(t, "mcp-inspector")
	s := serve(w, "--allow-commands")
	inspect := func(flags ...string) rig.Result {
		return w.Exec(program, append([]string{"--cli", s.url + "/mcp", "--stored-auth-only", "--header", "Authorization: Bearer " + s.token}, flags...)...).OK()
	}
	rig.Contains(t, inspect("--method", "tools/list", "--strict").Stdout, "compile_room")
	story(w, client{t, func(tool string, arguments args) value {
		return decode(t, inspect("--method", "tools/call", "--tool-name", tool, "--tool-args-json", value{arguments}.get()).Stdout).at("structuredContent")
	}})
}

// The suite's other scenarios need resources, prompts, logging, completion, or
// tools of its own devising. It cannot send a token, so a proxy adds that alone.
func TestConformance(t *testing.T) {
	w := world(t)
	program := rig.Need(t, "conformance")
	s := serve(w, "--allow-commands")
	target, err := url.Parse(s.url)
	rig.Must(t, err)
	forward := httputil.NewSingleHostReverseProxy(target)
	forward.Transport = bearing(s.token)
	proxy := httptest.NewServer(forward)
	defer proxy.Close()
	for _, scenario := range []string{"server-initialize", "ping", "tools-list", "dns-rebinding-protection"} {
		report := w.Exec(program, "server", "--url", proxy.URL+"/mcp", "--scenario", scenario).OK().Stdout
		rig.Contains(t, report, "SUCCESS", " 0 failed, 0 warnings")
	}
}

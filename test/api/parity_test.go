//go:build unix

package api

import (
	"cmp"
	"net/http"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"multichat/test/rig"
)

// A step is one operation, as each face spells it. ID stands for the session.
type step struct {
	command      string
	method, path string
	body         string
	list         string // the field of the route's result that the command prints
}

var sameStory = []step{
	{"session --detach --agent worker --task login", "POST", "/sessions", `{"agent": "worker", "task": "login"}`, ""},
	{"session --detach --agent nobody", "POST", "/sessions", `{"agent": "nobody"}`, ""},
	{"exec ID --detach -- sleep 600", "POST", "/sessions/ID/exec", `{"program": ["sleep", "600"], "detach": true}`, ""},
	{"exec ID --detach -- no-such-program", "POST", "/sessions/ID/exec", `{"program": ["no-such-program"], "detach": true}`, ""},
	{"job list ID", "GET", "/sessions/ID/jobs", "", "jobs"},
	{"job stop ID 1", "POST", "/sessions/ID/jobs/1/stop", "", ""},
	{"job stop ID 9", "POST", "/sessions/ID/jobs/9/stop", "", ""},
	{"discard ID --yes", "POST", "/sessions/ID/discard", "", ""},
	{"close ID --yes", "DELETE", "/sessions/ID", "", ""},
	{"close ID --yes", "DELETE", "/sessions/ID", "", ""},
	{"history", "GET", "/history", "", "sessions"},
	{"diff ID", "GET", "/sessions/ID/diff", "", ""},
	{"cleanup", "GET", "/cleanup", "", "verdicts"},
	{"discard ID --yes", "POST", "/sessions/ID/discard", "", ""},
	{"trash list", "GET", "/trash", "", "trash"},
	{"merge ID", "POST", "/sessions/ID/merge", "", ""},
	{"restore ID", "POST", "/sessions/ID/restore", "", ""},
	{"merge ID --squash", "POST", "/sessions/ID/merge", `{"squash": true}`, ""},
	{"session --detach --resume ID -- sleep 600", "POST", "/sessions/ID/resume", `{"program": ["sleep", "600"]}`, ""},
	{"close ID --yes", "DELETE", "/sessions/ID", "", ""},
	{"backend status", "GET", "/backends", "", "backends"},
	{"room create r --model local/alpha", "POST", "/rooms", `{"name": "r", "models": ["local/alpha"]}`, ""},
	{"room broadcast r hello --wait", "POST", "/rooms/r/broadcast", `{"text": "hello", "wait": true}`, "answers"},
	{"room broadcast r stall --wait", "POST", "/rooms/r/broadcast", `{"text": "stall", "wait": true}`, ""},
	{"room export r", "GET", "/rooms/r/export?format=json", "", "room"},
	{"room delete r --confirm other", "DELETE", "/rooms/r?confirm=other", "", ""},
}

// varying is what differs from one run to the next.
var varying = regexp.MustCompile(`\d{4}-\d\d-\d\dT[^"]+|[0-9a-f]{6,}|127.0.0.1:\d+|"(port|seconds|firstWordSeconds|size|sizeBytes|bytes)":[\d.e-]+,?`)

// tell runs the story, and gives each step's result or its error's code.
func tell(w *rig.World, try func(*rig.World, step) (result value, code string)) (told []string) {
	w = w.In(w.Repo("shop"))
	w.Set("agents", []args{{"name": "worker", "command": []string{"sh", "-c", "echo work >work && git add work && git commit -qm work && touch ../done; exec sleep 600"}}})
	id := ""
	for _, s := range sameStory {
		s.command, s.path = strings.ReplaceAll(s.command, "ID", id), strings.ReplaceAll(s.path, "ID", id)
		var stopping sync.WaitGroup
		if strings.Contains(s.command, "stall") {
			stopping.Go(func() {
				rig.Eventually(w.T, "the stop", func() bool { return strings.Contains(w.Run("room", "stop", "r").Stdout, "dropped") })
			})
		}
		result, code := try(w, s)
		if stopping.Wait(); id == "" {
			id = result.get("id")
			w.Await(filepath.Join(result.get("workspace"), "..", "done"))
		}
		told = append(told, cmp.Or(code, varying.ReplaceAllString(strings.ReplaceAll(result.get(), w.Root, ""), "")))
	}
	return told
}

func TestTheCommandLineAndRESTTellTheSameStory(t *testing.T) {
	var byCommand, byRoute []string
	t.Run("faces", func(t *testing.T) {
		t.Run("command line", func(t *testing.T) {
			byCommand = tell(world(t), func(w *rig.World, s step) (value, string) {
				before, after, dashed := strings.Cut(s.command, " -- ")
				if before += " --json"; dashed {
					before += " -- " + after
				}
				result := w.Run(strings.Fields(before)...)
				if code := regexp.MustCompile(`multichat: (\w+):`).FindStringSubmatch(result.Stderr); code != nil {
					return value{}, code[1]
				}
				return decode(t, result.OK().Stdout), ""
			})
		})
		t.Run("REST", func(t *testing.T) {
			var rest server
			byRoute = tell(world(t), func(w *rig.World, s step) (value, string) {
				if rest.Process == nil {
					rest = serve(w, "--allow-commands")
				}
				reply := rest.do(s.method, "/api"+s.path, s.body)
				switch result := decode(t, reply.text); {
				case reply.status != http.StatusOK:
					rig.Equal(t, s.command+" being the server's fault", reply.status >= http.StatusInternalServerError, false)
					return value{}, result.get("error", "code")
				case s.list != "":
					return result.at(s.list), ""
				default:
					return result, ""
				}
			})
		})
	})
	var refusals []string
	for i, s := range sameStory[:min(len(byCommand), len(byRoute))] {
		if rig.Equal(t, s.command+" over REST", byRoute[i], byCommand[i]); !strings.ContainsAny(byCommand[i], "{[") {
			refusals = append(refusals, byCommand[i])
		}
	}
	rig.Equal(t, "the refusals", strings.Join(refusals, " "),
		"AGENT_NOT_FOUND PROGRAM_NOT_FOUND JOB_UNKNOWN SESSION_LIVE SESSION_FINISHED IN_TRASH STOPPED CONFIRMATION_REQUIRED")
}

//go:build linux

package agents

import (
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"multichat/test/agents/mock"
	"multichat/test/rig"
)

// A program is a real agent, and the keys that a user presses in it.
type program struct {
	name      string
	trust     []string // say yes to "trust this folder?", if it asks
	interrupt []string
}

var (
	claude   = program{"claude", []string{"down", "enter"}, []string{"esc"}}
	codex    = program{"codex", []string{"enter"}, []string{"esc"}}
	opencode = program{"opencode", nil, []string{"esc", "esc"}}
	programs = []program{
		{"gemini", []string{"enter"}, []string{"esc"}},
		opencode,
		{"qwen", nil, []string{"esc"}},
		{"copilot", []string{"down", "enter"}, []string{"esc", "esc"}},
		claude,
		codex,
	}
)

// A stage is a world whose user has one agent, set up for a mock model, and a repository.
type stage struct {
	*rig.World
	program
	model    *mock.Model
	settings mock.Settings
	repo     string
}

func newStage(t testing.TB, p program) *stage {
	t.Helper()
	folder := os.Getenv("MULTICHAT_TEST_AGENTS")
	if folder == "" {
		rig.Lacks(t, "the real agents (MULTICHAT_TEST_AGENTS)")
	}
	if os.Getenv(namespaceVariable) == "" {
		rig.Lacks(t, "a network namespace")
	}
	rig.Need(t, "node")

	w := rig.New(t)
	repo := w.Repo("shop")
	rig.Must(t, os.Mkdir(w.Path("tmp"), 0o700))
	w = w.With("PATH="+folder+":"+os.Getenv("PATH"), "TMPDIR="+w.Path("tmp")).In(repo)
	return (&stage{World: w, repo: repo}).also(p)
}

// also is the same world with one more agent, which has a model of its own.
func (s *stage) also(p program) *stage {
	rig.Need(s.T, filepath.Join(os.Getenv("MULTICHAT_TEST_AGENTS"), p.name))
	s = &stage{World: s.World, program: p, model: &mock.Model{}, repo: s.repo}
	server := httptest.NewServer(s.model)
	s.T.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	s.settings = mock.SettingsFor(server.URL)[p.name]
	for path, text := range s.settings.Files {
		s.Write(filepath.Join(s.User, path), text)
	}
	for name, value := range s.settings.Env {
		s.World = s.With(name + "=" + value)
	}
	return s
}

// heard waits until the model has been given the prompt, and returns the conversation that came with it.
func (s *stage) heard(prompt string) mock.Exchange {
	s.T.Helper()
	var found []mock.Exchange
	rig.Eventually(s.T, "the model to be asked "+prompt, func() bool {
		found = s.exchanges(prompt)
		return len(found) > 0
	})
	return found[0]
}

func (s *stage) exchanges(prompt string) []mock.Exchange {
	return slices.DeleteFunc(s.model.Exchanges(), func(e mock.Exchange) bool { return e.Prompt() != prompt })
}

// The states of an agent.
const (
	starting = "STARTING"
	working  = "WORKING"
	needsYou = "NEEDS_YOU"
	done     = "DONE"
	idle     = "IDLE"
)

// row is a session in status --json.
type row struct {
	ID, Workspace string
	Slot, Port    int
	NeedsUser     bool
	Agent         struct {
		Name, State, Question, QuestionID string
		Queued                            []string
	}
}

// A session hosts the stage's agent.
type session struct {
	*stage
	row // as it began
}

func (s *stage) start(args ...string) *session {
	s.T.Helper()
	started := &session{stage: s}
	s.Run(append([]string{"session", "--detach", "--json"}, args...)...).OK().JSON(&started.row)
	s.T.Cleanup(func() {
		if s.T.Failed() {
			started.describe()
		}
		s.Run("close", started.ID, "--yes")
	})
	return started
}

// ready starts the agent with no prompt, and takes it past its question about the folder.
func (s *stage) ready(args ...string) *session {
	s.T.Helper()
	started := s.start(args...)
	if started.after(starting).Agent.State == needsYou {
		started.press(s.trust...)
	}
	started.reaches(idle, needsYou, starting)
	return started
}

func (s *session) describe() {
	for _, e := range s.model.Exchanges() {
		s.T.Logf("%s the model was asked %.80q, prompt %d", e.Began.Format("15:04:05.000"), e.Prompt(), len(e.Prompts))
	}
	log := strings.Split(s.Run("logs", s.ID).Stdout, "\n")
	s.T.Logf("last seen as %+v, and its log ends:\n%s", s.now().Agent, strings.Join(log[max(len(log)-30, 0):], "\n"))
}

func (s *session) now() (r row) {
	s.T.Helper()
	var status struct{ Sessions []row }
	s.Run("status", "--json").OK().JSON(&status)
	if i := slices.IndexFunc(status.Sessions, func(r row) bool { return r.ID == s.ID }); i >= 0 {
		r = status.Sessions[i]
	}
	return r
}

// after waits until the agent is in none of the states.
func (s *session) after(states ...string) (r row) {
	s.T.Helper()
	rig.Eventually(s.T, s.name+" to be past "+strings.Join(states, ", "), func() bool {
		r = s.now()
		return !slices.Contains(states, r.Agent.State)
	})
	return r
}

// reaches waits for a state, and ends the test on any but those that may come on the way.
func (s *session) reaches(want string, onTheWay ...string) row {
	s.T.Helper()
	r := s.after(onTheWay...)
	if r.Agent.State != want {
		s.T.Fatalf("%s is %q, want %s", s.name, r.Agent.State, want)
	}
	return r
}

// turn is the value of send --json.
type turn struct {
	Delivery, Reply string
	Agent           struct{ State, Question string }
}

func (s *session) send(text string, flags ...string) (t turn) {
	s.T.Helper()
	s.Feed(text, append([]string{"send", s.ID, "-", "--json"}, flags...)...).OK().JSON(&t)
	return t
}

// ask takes one whole turn.
func (s *session) ask(prompt string) {
	s.T.Helper()
	t := s.send(prompt, "--wait")
	rig.Equal(s.T, "the state after "+mock.Answer(prompt), t.Agent.State, done)
	rig.Contains(s.T, t.Reply, mock.Answer(prompt))
}

func (s *session) press(keys ...string) {
	s.T.Helper()
	args := []string{"send", s.ID}
	for _, key := range keys {
		args = append(args, "--key", key)
	}
	s.Run(args...).OK()
}

// asks waits for a question that has the text.
func (s *session) asks(text string) (r row) {
	s.T.Helper()
	rig.Eventually(s.T, s.name+" to ask about "+text, func() bool {
		if r = s.now(); r.Agent.State != working && r.Agent.State != needsYou {
			s.T.Fatalf("%s is %q before it has asked about %s", s.name, r.Agent.State, text)
		}
		return r.Agent.State == needsYou && strings.Contains(r.Agent.Question, text)
	})
	return r
}

// allow takes the first choice of the question in r.
func (s *session) allow(r row) rig.Result {
	s.T.Helper()
	return s.Run("send", s.ID, "--key", "enter", "--question", r.Agent.QuestionID)
}

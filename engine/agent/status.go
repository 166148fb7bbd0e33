// Package agent knows the terminal programs that take prompts: how to start and
// resume each, and how to tell its state. It types nothing and owns no process.
package agent

import (
	"fmt"
	"reflect"
	"strconv"
	"time"

	"multichat/engine/plain"
)

// State is an agent in one word.
type State string

// The states.
const (
	Starting State = "STARTING"
	Working  State = "WORKING"
	NeedsYou State = "NEEDS_YOU" // blocked on a question
	Done     State = "DONE"      // a turn ended, and nobody has looked
	Idle     State = "IDLE"
	Exited   State = "EXITED"
)

// Busy reports whether the agent goes on by itself.
func (s State) Busy() bool { return s == Starting || s == Working }

// A QuestionID tells one question from the next, even if they read the same.
type QuestionID string

// QuestionAt is the ID of one that came up at that time.
func QuestionAt(at time.Time) QuestionID { return QuestionID(strconv.FormatInt(at.UnixMicro(), 36)) }

// Status is how an agent stands.
type Status struct {
	Name  string `json:"name"`
	State State  `json:"state"`
	// Question is its lines as the screen has them, with the choices. It is the
	// agent's text: pass it through package plain.
	Question   string     `json:"question"`
	QuestionID QuestionID `json:"questionId"`
	ExitCode   *int       `json:"exitCode"`
	Queued     []string   `json:"queued"` // the start of each prompt that waits
	Since      time.Time  `json:"since"`  // when this state, or this question, began
	Unseen     bool       `json:"unseen"` // it is DONE or has EXITED, and nobody has looked
	// Unsure is set if it is IDLE only because it has fallen silent, and so may still be at work.
	Unsure bool `json:"unsure,omitempty"`
}

// Words is its name, and what its state leaves to be said.
func (s Status) Words() string {
	words := s.Name
	if s.ExitCode != nil {
		words += fmt.Sprintf(", exit %d", *s.ExitCode)
	}
	if len(s.Queued) > 0 {
		words += fmt.Sprintf(", %d queued", len(s.Queued))
	}
	if s.Question != "" {
		words += ": " + s.Gist()
	}
	return words
}

// Equal reports whether nothing has changed.
func (s Status) Equal(other Status) bool { return reflect.DeepEqual(s, other) }

// Masked is the status as a listing may show it.
func (s Status) Masked() *Status {
	s.Question, s.Queued = plain.Mask(s.Question), append([]string{}, s.Queued...)
	for i, text := range s.Queued {
		s.Queued[i] = plain.Mask(text)
	}
	return &s
}

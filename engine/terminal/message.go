package terminal

import (
	"multichat/engine/agent"
	"multichat/engine/fault"
)

const maxKeys = 4096

// A Message is what is sent to a hosted program with no viewer: a prompt, or keys.
type Message struct {
	Text string   `json:"text,omitempty"`
	Keys []string `json:"keys,omitempty"` // by name
	// Question, if set, is the only one that the keys may answer.
	Question agent.QuestionID `json:"question,omitempty"`
	// Clear drops the prompts that wait.
	Clear bool `json:"clear,omitempty"`
	// Wakes, for a room's chat, says that the sender starts its runner, which so gets the sender's keys.
	Wakes bool `json:"wakes,omitempty"`
}

// Check refuses a message that no program could take.
func (m Message) Check() error {
	switch {
	case m.Text != "" && len(m.Keys) > 0:
		return fault.Invalid("USAGE", "both a prompt and keys were given").Next("Send one, and then the other.")
	case m.Question != "" && len(m.Keys) == 0:
		return fault.Invalid("USAGE", "a question is answered with keys").Next("Add --key NAME.")
	case len(m.Keys) > maxKeys:
		return fault.Invalid("USAGE", "%d keys were given, and %d may be", len(m.Keys), maxKeys).Next("Send the text as a prompt.")
	case len(m.Keys) == 0 && (m.Text != "" || !m.Clear):
		_, err := agent.Prompt(m.Text)
		return err
	}
	for _, name := range m.Keys {
		if _, err := keyBytes(name, false); err != nil {
			return err
		}
	}
	return nil
}

// A Ticket numbers a prompt within one host's life, from 1.
type Ticket int

// A Receipt says what became of a Message.
type Receipt struct {
	Ticket  Ticket        `json:"ticket"`
	Queued  bool          `json:"queued"`
	Dropped []string      `json:"dropped"`
	Agent   *agent.Status `json:"agent"`
}

// A Rest is how a program stands once it no longer works.
type Rest struct {
	Agent *agent.Status `json:"agent"`
	// Reply is the agent's last words if it reports them, and otherwise the end of its screen.
	Reply string `json:"reply"`
}

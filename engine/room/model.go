package room

import (
	"context"
	"encoding/json"
	"strings"
	"time"

	"multichat/engine/config"
)

// ModelName is BACKEND/MODEL.
type ModelName string

// Split cuts the name at its first slash.
func (n ModelName) Split() (backend, model string) {
	backend, model, _ = strings.Cut(string(n), "/")
	return backend, model
}

// Backends is where models come from. Its methods are called concurrently, and
// its errors are faults whose text is shown to the user and stored.
type Backends interface {
	// Limits fails for a backend that is not configured. It asks no server.
	Limits(backend string) (Limits, error)
	// Models lists the models in the order of the settings. If some backends do
	// not answer, it returns the models of the others along with the error.
	Models(ctx context.Context) ([]ModelName, error)
	// Meant gives for each name the listed model that it seems to be a slip for, or
	// else an empty one. It is quick, starts no server, and passes over one that is silent.
	Meant(ctx context.Context, names []ModelName) []ModelName
	// Confirm fails for a model whose server does not answer, or lists only others. It starts no server, and passes over one that Open would start.
	Confirm(ctx context.Context, name ModelName) error
	// Open gets a model ready for one turn, starting its server if need be. Its
	// time does not count towards the timeout.
	Open(ctx context.Context, name ModelName) (Model, error)
}

// Limits bound the use of one backend. This package enforces them.
type Limits struct {
	Parallel int           // turns at once, over all processes
	Timeout  time.Duration // for one request
}

// Model answers requests.
type Model interface {
	// Respond gets one answer, and retries no failure. It passes text to stream
	// as it arrives, from one goroutine, and returns soon after ctx ends. A
	// stream that ends with no finish reason is an error, and so is an answer
	// that grows past MaxAnswer. A failure that may pass by itself is Passing,
	// and a request that is too long for the model has CodeContextFull.
	Respond(ctx context.Context, request Request, stream func(Delta)) (Reply, error)
}

// Passing is a failure, such as a rate limit, after which the same request may work.
type Passing struct {
	Err   error
	After time.Duration // as the server asked, or 0
}

func (p Passing) Error() string { return p.Err.Error() }
func (p Passing) Unwrap() error { return p.Err }

// Request is all that a model is told.
type Request struct {
	System    string // the room's prompt, if any
	Developer string // the chat's prompt, if any
	// Messages is the chat's bounded history and then this turn so far. It starts
	// with a user's message, and each tool call is followed by its result.
	Messages []Message
	Tools    []Tool        // empty unless the chat has them switched on
	Params   config.Params // the chat's own, which win over the backend's
	// Continuation is the last Reply's, for a backend that keeps the conversation
	// itself. It is empty in a new or cleared chat, and after a change of model.
	Continuation string
	// Once marks a request outside any chat, which a backend should not keep.
	Once bool
}

// Delta is the next piece of an answer.
type Delta struct {
	Content  string
	Thinking string
}

// Reply is a whole answer.
type Reply struct {
	Content      string
	Thinking     string
	ToolCalls    []ToolCall
	Usage        Usage
	Finish       Finish
	Continuation string // opaque; empty leaves the stored one as it is
	Echo         Echo
	// Cut, if set, says that the server read only part of the request, and how to mend that.
	Cut string
}

// Echo is what a server attached to a message or a call, such as its thinking or a
// signature. Only the backend can read it, and only the same model gets it back.
type Echo string

// Finish is why a model stopped, in the words of the OpenAI API.
type Finish string

const (
	FinishStop      Finish = "stop"
	FinishToolCalls Finish = "tool_calls"
	FinishLength    Finish = "length"
	// FinishStopped is ours: the user stopped the turn, and its text is kept only to be read.
	FinishStopped Finish = "stopped"
)

// Usage counts tokens.
type Usage struct {
	Input  int     `json:"inputTokens"`
	Output int     `json:"outputTokens"`
	Cost   float64 `json:"cost,omitempty"` // in US dollars, where the server says
}

// Plus is the sum of two.
func (u Usage) Plus(more Usage) Usage {
	return Usage{u.Input + more.Input, u.Output + more.Output, u.Cost + more.Cost}
}

// Tool describes a function that a model may call.
type Tool struct {
	Name        string
	Description string
	Parameters  json.RawMessage // a JSON Schema
}

// ToolCall is a model's wish to use a tool.
type ToolCall struct {
	ID        string `json:"id"` // a Reply may leave it empty
	Name      string `json:"name"`
	Arguments string `json:"arguments"` // JSON, as the model wrote it
	Echo      Echo   `json:"echo,omitempty"`
}

// Role is who speaks in a message.
type Role string

const (
	RoleUser      Role = "user"
	RoleAssistant Role = "assistant"
	RoleTool      Role = "tool"
)

// Message is one entry of a chat's history. A model is sent its first
// group of fields, and the rest is for the user.
type Message struct {
	Role       Role       `json:"role"`
	Content    string     `json:"content"`
	ToolCalls  []ToolCall `json:"toolCalls,omitempty"`
	ToolCallID string     `json:"toolCallId,omitempty"` // the call that a tool's message answers
	Echo       Echo       `json:"echo,omitempty"`
	Images     []Image    `json:"-"` // a prompt's, in a Request only

	// From is the name of the chat that sent a prompt, and empty for a person's.
	From     string    `json:"from"`
	Usage    Usage     `json:"usage"`
	Time     time.Time `json:"time"`
	Thinking string    `json:"thinking,omitempty"`
	Model    ModelName `json:"model,omitempty"`
	Finish   Finish    `json:"finish,omitempty"`
	Seconds  float64   `json:"seconds,omitempty"` // how long the answer took
	Note     string    `json:"note,omitempty"`    // a limit that the turn ran into
	// FirstWord is how many of the Seconds passed before any text or thinking came.
	FirstWord float64 `json:"firstWordSeconds,omitempty"`
	// PromptID ties each message of a turn to its prompt. Only the prompt has it on the disk.
	PromptID PromptID `json:"promptId,omitempty"`
	// Replaces is set on a prompt that was regenerated or edited, and names its first version.
	Replaces PromptID `json:"replaces,omitempty"`
	// Replaced marks, for a reader, each message of a turn whose place a later one has taken.
	Replaced bool `json:"replaced,omitempty"`
	// Notice is what the model is told of its workspace, before a prompt.
	Notice string `json:"notice,omitempty"`
	// Attachments are a prompt's. In a Request they have become part of Content, and Images.
	Attachments []Attachment `json:"attachments,omitempty"`
}

// Image is a picture that goes with a prompt.
type Image struct {
	Type string // such as image/png
	Data []byte
}

package room

import (
	"cmp"
	"strings"
	"unicode/utf8"

	"multichat/engine/fault"
	"multichat/engine/plain"
	"multichat/engine/state"
)

// The limits of a room. Texts are measured in bytes, and names in characters.
const (
	MaxChats      = 32
	MaxName       = 80
	MaxPrompt     = 512 << 10 // also a system, developer or compile prompt
	MaxQueue      = 100       // prompts for one chat
	MaxAnswer     = 4 << 20   // with its thinking and its tool calls
	MaxToolRounds = 8         // in one turn
	MaxHops       = 8         // send_to_chat calls that follow from one person's prompt to one chat

	MaxAttachments    = 100     // for one prompt, as are the next two
	MaxAttachedText   = 2 << 20 // as UTF-8
	MaxAttachedImages = 20 << 20
	MaxImage          = 10 << 20

	DefaultChats         = 2
	DefaultHistoryLimit  = 120
	DefaultCompileBudget = 24000 // characters

	maxHistoryLimit  = 10000
	minCompileBudget = 1000
	maxCompileBudget = 1000000
	maxModelName     = 300
	maxFileName      = 200
	maxCallsAtOnce   = 16
)

// ID names a room, and ChatID a chat. Only these ever become paths.
type (
	ID     string
	ChatID string
)

const (
	roomPrefix = "room-"
	chatPrefix = "chat-"
)

func sameName(a, b string) bool { return strings.EqualFold(a, strings.TrimSpace(b)) }

func checkName(of, name string) error {
	var problem string
	switch lower := strings.ToLower(name); {
	case name == "":
		problem = "is empty"
	case utf8.RuneCountInString(name) > MaxName:
		problem = "is too long"
	case plain.Line(name) != name:
		problem = "holds a control character"
	case state.IsID(lower, roomPrefix) || state.IsID(lower, chatPrefix):
		problem = "looks like an ID"
	default:
		return nil
	}
	return fault.Invalid("NAME_INVALID", "the %s's name %s", of, problem).Next("Use one line of 1 to %d characters.", MaxName)
}

func checkSize(what, text string) error {
	if len(text) > MaxPrompt {
		return fault.Invalid("PROMPT_TOO_LONG", "the %s is longer than %d KiB", what, MaxPrompt>>10).Next("Shorten it, or send it in parts.")
	}
	return nil
}

func checkPrompt(text string, files ...File) error {
	if strings.TrimSpace(text) == "" && len(files) == 0 {
		return fault.Invalid("PROMPT_EMPTY", "the prompt is empty").Next("Give the text to send.")
	}
	return cmp.Or(checkSize("prompt", text), CheckFiles(files))
}

const codeRange fault.Code = "OUT_OF_RANGE"

func checkRange(what string, n, low, high int) error {
	if n < low || n > high {
		return fault.Invalid(codeRange, "%s is %d", what, n).Next("Use a number from %d to %d.", low, high)
	}
	return nil
}

// checkModel accepts no model at all, which may be chosen later.
func (s *Store) checkModel(name ModelName) error {
	if name == "" {
		return nil
	}
	backend, model := name.Split()
	if backend == "" || model == "" || len(name) > maxModelName || plain.Line(string(name)) != string(name) {
		return fault.Invalid("MODEL_INVALID", "%q is not a model's name", clip(string(name), MaxName)).
			Next("Write it as BACKEND/MODEL. See the models with: multichat backend models")
	}
	_, err := s.Backends.Limits(backend)
	return err
}

// clip cuts text to at most n characters, the last of which shows the cut.
func clip(text string, n int) string {
	count, last := 0, 0
	for i := range text {
		if count++; count > n {
			return text[:last] + "…"
		}
		last = i
	}
	return text
}

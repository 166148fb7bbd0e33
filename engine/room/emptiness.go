package room

import (
	"fmt"
	"slices"
	"strings"

	"multichat/engine/fault"
	"multichat/engine/plain"
)

// CodeEmptyAnswer is for a turn that ended with no text.
const CodeEmptyAnswer fault.Code = "EMPTY_ANSWER"

// Emptiness is the fault EMPTY_ANSWER if a turn in the view ended with no text, or TURN_LIMIT if
// only a workspace's limits ended some. Otherwise it is nil.
func (v View) Emptiness() error {
	var reasons, hints []string
	code := fault.Code("TURN_LIMIT")
	for _, chat := range v.Chats {
		for _, turn := range turnsOf(chat.Messages) {
			end := turn[len(turn)-1]
			atLimit := end.Finish == FinishToolCalls // the model wanted to go on
			if !end.blank() || end.Finish == FinishStopped || atLimit && v.Project == nil || chat.Earlier && !chat.Active {
				continue
			}
			if !slices.Contains(hints, askAgain(v.Name, chat.Name)) {
				hints = append(hints, askAgain(v.Name, chat.Name))
			}
			if reasons = append(reasons, strings.TrimSpace(fmt.Sprintf("%s gave no answer. %s", chat.Name, end.Remark()))); !atLimit {
				code = CodeEmptyAnswer
			}
		}
	}
	switch {
	case len(reasons) == 0:
		return nil
	case v.Project != nil:
		return fault.Failed(code, "%s", strings.Join(reasons, "\n")).Next("Send a prompt to have it go on.")
	}
	return fault.Failed(code, "%s", strings.Join(reasons, "\n")).Next("%s", strings.Join(hints, "\n"))
}

func askAgain(room, chat string) string {
	return "To ask again: " + plain.Typed("multichat", "room", "regenerate", room, chat, "--wait")
}

func (m Message) blank() bool { return strings.TrimSpace(m.Content) == "" }

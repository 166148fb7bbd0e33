package review

import (
	"multichat/engine/ops"
	"multichat/tui/kit"
)

func styleOf(s ops.Standing) kit.Style {
	switch s.Tone {
	case ops.UnderWay:
		return kit.Accent
	case ops.Good:
		return kit.Good
	case ops.Doubtful:
		return kit.Warn
	case ops.Bad:
		return kit.Bad.Bolder()
	default:
		return kit.Muted
	}
}

// Word is a standing in a table.
func Word(s ops.Standing) kit.Line { return styleOf(s).Of(s.Word) }

// Sentence is all of a standing.
func Sentence(s ops.Standing) kit.Line {
	if s.Topic == ops.OfConflict {
		return styleOf(s).Of(s.Text)
	}
	return kit.Join(Word(s), kit.Text.Of(" "+s.Text))
}

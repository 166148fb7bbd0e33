package race

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"multichat/engine/agent"
	"multichat/engine/fault"
	"multichat/engine/plain"
	"multichat/engine/state"
)

// MaxName is the most characters in a race's name.
const MaxName = 60

// CheckName refuses one that could not be typed after a command, or as part of a route.
func CheckName(name string) error {
	first, _ := utf8.DecodeRuneInString(name)
	isOdd := func(r rune) bool { return !isWordPart(r) && !strings.ContainsRune("-_. ", r) }
	if !isWordPart(first) || strings.ContainsFunc(name, isOdd) || utf8.RuneCountInString(name) > MaxName || state.IsID(strings.ToLower(name), idPrefix) {
		return fault.Invalid("NAME_INVALID", "a race cannot be called %q", plain.Clip(name, MaxName)).
			Next("Use up to %d letters, digits, hyphens, dots and spaces, and begin with a letter or a digit.", MaxName)
	}
	return nil
}

func isWordPart(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r) }

// nameOf is the first three words of a task.
func nameOf(task string) string {
	const words, longest = 3, 32
	all := strings.FieldsFunc(strings.NewReplacer("'", "", "’", "").Replace(strings.ToLower(agent.Task(task))), func(r rune) bool { return !isWordPart(r) })
	name := []rune(strings.Join(all[:min(len(all), words)], "-"))
	if short := strings.TrimRight(string(name[:min(len(name), longest)]), "-"); CheckName(short) == nil {
		return short
	}
	return "race"
}

func freeName(wish, task string, others []Record) (string, error) {
	taken := map[string]bool{}
	for _, r := range others {
		taken[strings.ToLower(r.Name)] = true
	}
	if taken[strings.ToLower(wish)] {
		return "", fault.Invalid("NAME_TAKEN", "there is a race %q already", wish).Next("Choose another name, or forget that race with: %s", plain.Typed("multichat", "race", "delete", wish))
	}
	return numbered(cmp.Or(wish, nameOf(task)), func(name string) bool { return taken[strings.ToLower(name)] }), nil
}

func numbered(name string, isTaken func(string) bool) string {
	free := name
	for n := 2; isTaken(free); n++ {
		free = name + "-" + strconv.Itoa(n)
	}
	return free
}

// Enter adds a contestant. One that repeats gets a number.
func (r *Record) Enter(who string) {
	name := numbered(who, func(name string) bool {
		return slices.ContainsFunc(r.Contestants, func(c Contestant) bool { return strings.EqualFold(string(c.Name), name) })
	})
	r.Contestants = append(r.Contestants, Contestant{Name: Name(name), Who: who})
}

// Named is nil unless a contestant has that name, in any letter case.
func (r *Record) Named(typed string) *Contestant {
	if i := slices.IndexFunc(r.Contestants, func(c Contestant) bool { return strings.EqualFold(string(c.Name), strings.TrimSpace(typed)) }); i >= 0 {
		return &r.Contestants[i]
	}
	return nil
}

// NoSuchContestant refuses a name.
func (r Record) NoSuchContestant(typed string) error {
	return fault.Invalid("CONTESTANT_NOT_FOUND", "the race %s has no contestant %q", r.Name, plain.Clip(typed, 80)).Next("Its contestants are: %s.", plain.Join(r.Summary().With))
}

// Command is a race command for it, as it is typed.
func (r Record) Command(verb string, more ...string) string {
	return Summary{Name: r.Name}.Command(verb, more...)
}

// Command is a race command for it, as it is typed.
func (s Summary) Command(verb string, more ...string) string {
	return plain.Typed(append([]string{"multichat", "race", verb, s.Name}, more...)...)
}

package environ

import (
	"maps"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"

	"multichat/engine/state"
)

// reference is a variable as shells spell it. A further $ before it makes it text.
var reference = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\$?\$(?:\{(?:env:)?(\w+)\}|(?:env:)?([A-Za-z_]\w*))|%([A-Za-z_]\w*)%`)
})

// WithExpanded sets variables whose values may name others. One that names itself, as
// PATH often does, gets what env has.
func WithExpanded(env []string, variables map[string]string) []string {
	e := expansion{env: env, variables: variables, done: map[string]string{}}
	result := slices.Clone(env)
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		value, _ := e.value(name)
		result = With(result, name, value)
	}
	return result
}

type expansion struct {
	env       []string
	variables map[string]string
	done      map[string]string
	open      []string // being expanded
}

// maxValue is about what a system takes. It stops values that double one another.
const maxValue = 128 << 10

func (e *expansion) value(wanted string) (string, bool) {
	for name, text := range e.variables {
		if !SameName(name, wanted) || slices.Contains(e.open, name) {
			continue
		}
		if _, done := e.done[name]; !done {
			e.open = append(e.open, name)
			e.done[name] = e.expand(text)
			e.open = e.open[:len(e.open)-1]
			if strings.HasSuffix(strings.ToUpper(name), "PATH") { // where an empty entry means the working folder
				e.done[name] = strings.Trim(e.done[name], listSeparator)
			}
		}
		return e.done[name], true
	}
	return Lookup(e.env)(wanted)
}

// expand leaves a name with no braces alone unless it is set, since it may be part of a password.
func (e *expansion) expand(text string) string {
	if strings.HasPrefix(text, "~/") || strings.HasPrefix(text, `~\`) {
		text = state.TypedPath("~") + text[1:]
	}
	size := 0
	return reference().ReplaceAllStringFunc(text, func(spelled string) string {
		match := reference().FindStringSubmatch(spelled)
		if match[3] != "" && runtime.GOOS != "windows" {
			return spelled
		}
		value, isSet := e.value(match[1] + match[2] + match[3])
		switch size += len(value); {
		case !isSet && match[1] == "" || size > maxValue:
			return spelled
		case strings.HasPrefix(spelled, "$$"):
			return spelled[1:]
		}
		return value
	})
}

// Filled is a text with value's word in the place of each $NAME and ${NAME}.
func Filled(text string, value func(name string) string) string {
	if !strings.Contains(text, "$") {
		return text
	}
	return reference().ReplaceAllStringFunc(text, func(spelled string) string {
		match := reference().FindStringSubmatch(spelled)
		if match[3] != "" || strings.HasPrefix(spelled, "$$") {
			return strings.TrimPrefix(spelled, "$")
		}
		return value(match[1] + match[2])
	})
}

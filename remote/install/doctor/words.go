package doctor

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"time"

	"multichat/engine/fault"
	"multichat/engine/plain"
)

// A literal is text that stands in this program. A constant is one by itself,
// and no variable becomes one without a conversion, which only this file may make.
type literal string

// Words say one thing twice: in full for the user's eyes, and for JSON with only
// literals, numbers and error codes, so that nothing private can get there.
type Words struct{ full, public string }

// String is the full text. It is raw: pass it through plain.
func (w Words) String() string { return w.full }

// MarshalText gives the public text.
func (w Words) MarshalText() ([]byte, error) { return []byte(w.public), nil }

// say formats with %v. The public text has an ellipsis for any value that is
// not a literal, a number or Words.
func say(format literal, values ...any) Words {
	public := make([]any, len(values))
	for i, value := range values {
		switch value := value.(type) {
		case Words:
			public[i] = value.public
		case literal, int:
			public[i] = value
		default:
			public[i] = "..."
		}
	}
	return Words{fmt.Sprintf(string(format), values...), fmt.Sprintf(string(format), public...)}
}

// private is text for the user alone. The public gets instead.
func private(text string, instead Words) Words { return Words{text, instead.public} }

// oneOf is text if it is among the known ones, in any letter case, and else empty.
func oneOf(text string, known ...literal) literal {
	if i := slices.IndexFunc(known, func(each literal) bool { return strings.EqualFold(string(each), text) }); i >= 0 {
		return known[i]
	}
	return ""
}

// versionIn is the number that text begins with. What follows may name its builder.
func versionIn(text string) literal {
	return literal(regexp.MustCompile(`^\d{1,5}(\.\d{1,6}){0,3}(\.windows\.\d{1,2})?`).FindString(text))
}

func lasting(length time.Duration) Words { return say("%v", literal(plain.Duration(length))) }

func count(n int, noun literal) Words { return say("%v", literal(plain.Count(n, string(noun)))) }

// A flaw is an error in the doctor's own words.
type flaw struct{ Words }

func (f flaw) Error() string { return f.full }

func flawed(format literal, values ...any) error { return flaw{say(format, values...)} }

func expect(holds bool, otherwise literal, values ...any) error {
	if holds {
		return nil
	}
	return flawed(otherwise, values...)
}

// explain is any error. The public text has its code and kind, but not its words.
func explain(err error) Words {
	if own, ok := errors.AsType[flaw](err); ok {
		return own.Words
	}
	signs := []string{string(fault.From(err).Code)}
	if number, ok := errors.AsType[syscall.Errno](err); ok {
		signs = append(signs, fmt.Sprintf("system error %d", uintptr(number)))
	}
	return Words{strings.TrimRight(err.Error(), ". \r\n"), strings.Join(append(signs, wellKnown(err.Error())...), ", ")}
}

// quote is what a program printed, in brackets after a space.
func quote(output string) Words {
	signs := wellKnown(output)
	// An upper-case word is taken for a code only where multichat prints its codes.
	if code := regexp.MustCompile(`(?m)^multichat: ([A-Z]+(_[A-Z]+)+): `).FindStringSubmatch(output); code != nil {
		signs = slices.Insert(signs, 0, code[1])
	}
	words := strings.Fields(output)
	for i, word := range words {
		words[i] = shorten(word, 100)
	}
	text := shorten(strings.Join(words, " "), 400)
	bracket := func(text string) string {
		if text == "" {
			return ""
		}
		return " (" + text + ")"
	}
	return Words{bracket(text), bracket(strings.Join(signs, ", "))}
}

// shorten leaves out the middle.
func shorten(text string, length int) string {
	if len(text) <= length {
		return text
	}
	return strings.ToValidUTF8(text[:length/2]+"..."+text[len(text)-length/2:], "")
}

// wellKnown picks out of a complaint the phrases that say what kind it is.
func wellKnown(text string) []string {
	text = strings.ToLower(text)
	return slices.DeleteFunc([]string{
		"access is denied", "permission denied", "operation not permitted", "read-only file system", "no space left", "not enough space",
		"name too long", "no such file", "cannot find", "not found", "not recognized", "not a directory", "used by another process",
		"exec format error", "bad address", "blocked by group policy", "contains a virus", "language mode", "dubious ownership",
		"connection refused", "no such host", "certificate", "not supported",
	}, func(phrase string) bool { return !strings.Contains(text, phrase) })
}

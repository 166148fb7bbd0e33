package kit

import (
	"strings"
	"testing"
)

func TestTypingFiltersTheChoicesAndOnlyASearchIsCompleted(t *testing.T) {
	for typed, want := range map[string]string{
		"7B qwen,": "a/qwen-7b,", "qwen↓↓": "a/qwen-70b", "qwen↓↓↓": "a/qwen-7b", "gpt,70↓": "a/gpt-4o, a/qwen-70b",
		"a/gpt-4,": "a/gpt-4,", "nothing↓,": "nothing,",
	} {
		f := &Field{Several: true, IsValue: func(s string) bool { return strings.HasPrefix(s, "a/") }}
		for _, name := range []string{"a/gpt-4o", "a/qwen-7b", "a/qwen-70b"} {
			f.Choices = append(f.Choices, Choice{name, name})
		}
		for _, r := range typed {
			if r == '↓' {
				f.Cycle(1)
			} else {
				f.Insert(string(r))
			}
		}
		if f.String() != want {
			t.Errorf("%q gives %q, want %q", typed, f, want)
		}
	}
}

package rooms

import (
	"slices"
	"testing"
)

func TestPathsAreTakenAsTypedOrAsDropped(t *testing.T) {
	for text, want := range map[string][]string{
		"my notes.txt\r\n\n  b.png ":      {"my notes.txt", "b.png"},
		`'/a/my filé.txt' '/a/b $1.png' `: {"/a/my filé.txt", "/a/b $1.png"},
		`"C:\My Files\a.png"`:             {`C:\My Files\a.png`},
		"it's here.txt":                   {"it's here.txt"},
	} {
		if got := pathsIn(text); !slices.Equal(got, want) {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}

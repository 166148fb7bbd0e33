package gitops

import (
	"slices"
	"strings"
	"testing"
)

// Any name that Git can print comes back as it is, and any other output is survived.
func FuzzListings(f *testing.F) {
	for _, name := range []string{"a", " two  words ", "tab\tand\nline", "? x", "# branch.head x", ":1 2 3 4 5", "\xff"} {
		f.Add(name)
	}
	f.Fuzz(func(t *testing.T, name string) {
		_, _ = parseStatus(name)
		_, _ = parseIndex(name)
		parseChanges(name)
		if name == "" || strings.Contains(name, "\x00") {
			return
		}
		spell := strings.NewReplacer("NAME", name, "SHA", strings.Repeat("a", 40), "|", "\x00").Replace
		one := []string{name}
		status, err := parseStatus(spell("# branch.head main|1 .M N... 100644 100644 100644 SHA SHA NAME|u UU N... 100644 100644 100644 100644 SHA SHA SHA NAME|? NAME|"))
		if err != nil || status.Branch != "main" || !slices.Equal(status.Changed, one) || !slices.Equal(status.Conflicts, one) || !slices.Equal(status.New, one) {
			t.Errorf("the status is %+v, %v", status, err)
		}
		index, err := parseIndex(spell("h 100644 SHA 0\tNAME|"))
		if want := (IndexEntry{Path: name, Mode: "100644", Object: SHA(spell("SHA")), assumed: true}); err != nil || !slices.Equal(index, []IndexEntry{want}) {
			t.Errorf("the index is %+v, %v", index, err)
		}
		steps := parseChanges(spell("one|:100644 100644 old new M|NAME|two|:100644 000000 new 0 D|NAME|"))
		if len(steps) != 2 || len(steps[0]) != 1 || steps[0][name].New.Object != "new" || steps[1][name] != (Change{Old: Version{"100644", "new"}}) {
			t.Errorf("the changes are %v", steps)
		}
	})
}

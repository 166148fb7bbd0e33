package review

import "testing"

func TestPatchTellsHeadersFromLinesThatLookLikeThem(t *testing.T) {
	var patch Patch
	for _, c := range []struct {
		line string
		want LineKind
	}{
		{"diff --git a/x b/x", Header}, {"--- a/x", Header}, {"+++ b/x", Header}, {"@@ -1 +1 @@", Hunk},
		{"--- a comment", Removed}, {"+++ b", Added}, {" diff --git", Context}, {"diff --git a/y b/y", Header}, {"--- a/y", Header},
	} {
		if got := patch.Kind(c.line); got != c.want {
			t.Errorf("%q is %v, want %v", c.line, got, c.want)
		}
	}
}

package review

import (
	"fmt"
	"strings"
	"testing"
)

// newFile has "|" between its lines.
func newFile(text string) *Sheet {
	s := &Sheet{}
	_, _ = fmt.Fprintf(s, "diff --git a/z b/z\n@@ -0,0 +1,9 @@\n+%s\n", strings.ReplaceAll(text, "|", "\n+"))
	return s
}

func TestACommentNeverMovesToAnotherLineThatReadsTheSame(t *testing.T) {
	const a, b, long, outdated = "func a() {|return nil|}", "func b() {|return nil|}", "const total = price * 1.2", 0
	for _, c := range []struct {
		name, before string
		line         int
		after        string
		want         int
	}{
		{"nothing changed", a + "|" + b, 5, a + "|" + b, 5},
		{"it changed, and its twin did not", a + "|" + b, 2, "func a() {|return errA|}|" + b, outdated},
		{"it changed, and a twin is new", a, 2, "func a() {|return errA|}|" + b, outdated},
		{"its twin took its number", a + "|" + b, 2, b, outdated},
		{"it took its twin's number", a + "|" + b, 2, "x|y|z|" + a + "|" + b, 5},
		{"the twin is nearer", a + "|" + b, 5, "x|y|z|" + a + "|" + b, 8},
		{"they changed places", a + "|" + b, 2, b + "|" + a, 5},
		{"a brace", a + "|" + b, 6, "x|y|z|" + a + "|" + b, 9},
		{"a blank line", "a||b||c", 4, "x|y|a||b||c", 6},
		{"its neighbour changed", a + "|" + b, 2, "func c() {|return nil|}|" + b, 2},
		{"its twin shared a neighbour", "a|lock|x|b|lock|x|c", 3, "a|lock|y|b|lock|x|c", outdated},
		{"it was copied", a, 2, "x|" + a + "|" + a, outdated},
		{"twins in every neighbour", "x|x|x|x|x|x|x|x|x", 5, "x|x|x|x|x|x|x|x|x", 5},
		{"a distinctive line among new ones", "a|" + long + "|b", 2, "x|y|" + long + "|z", 3},
	} {
		before := newFile(c.before)
		got := newFile(c.after).Follow(before.CommentOn(c.line + 1))
		if got.Outdated != (c.want == outdated) || !got.Outdated && got.Line != c.want {
			t.Errorf("%s: line %d, outdated %t; want %d", c.name, got.Line, got.Outdated, c.want)
		}
		if undone := before.Follow(got); got.Outdated && (undone.Outdated || undone.Line != c.line) {
			t.Errorf("%s, and undone: line %d, outdated %t", c.name, undone.Line, undone.Outdated)
		}
	}
}

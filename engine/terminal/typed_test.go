package terminal

import "testing"

func TestAHalfTypedLineInEverySpelling(t *testing.T) {
	for keys, want := range map[string]int{
		"héj": 3, "ab\x7f\x7f\x7f": 0, "ab\r": 0, "ab\x15c": 1, "\x1b[A\x1bOB\x1b": 0,
		"\x1b[200~a\rb\x1b[201~":                   3,
		"\x1b[I\x1b[<0;3;4M":                       0, // focus and the mouse
		"a\x1b[13;2u":                              2, // kitty: Shift-Enter stays on the prompt
		"ab\x1b[99;5u":                             0, // kitty: Ctrl-C
		"\x1b[97u\x1b[97;1:3u":                     1, // pressed and let go
		"ab\x1b[27;5;117~":                         0, // modifyOtherKeys: Ctrl-U
		"\x1b[65;30;97;1;0;1_\x1b[65;30;97;0;0;1_": 1, // win32-input-mode
		"a\x1b[13;28;13;1;0;1_":                    0,
	} {
		var track tracked
		if track.note(pressed([]byte(keys)), false); track.line.length != want {
			t.Errorf("%q leaves %d characters, want %d", keys, track.line.length, want)
		}
	}
}

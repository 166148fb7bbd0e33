package terminal

import (
	"bytes"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/charmbracelet/x/ansi"
)

const (
	pasteStart = "\x1b[200~"
	pasteEnd   = "\x1b[201~"
	maxKey     = 64 // bytes in the sequence of one key
)

// isControl reports whether key is a press of Ctrl with letter, in any of the
// ways that a program can ask a terminal to spell it.
func isControl(key []byte, letter byte) bool {
	body, isSequence := strings.CutPrefix(string(key), "\x1b[")
	if !isSequence || len(body) < 2 || len(body) > maxKey {
		return len(key) == 1 && key[0] == letter&0x1f
	}
	fields := strings.Split(body[:len(body)-1], ";")
	at := func(i, part int) int {
		if i >= len(fields) {
			return 0
		}
		n, _ := strconv.Atoi(append(strings.Split(fields[i], ":"), "", "")[part]) // a missing one is 0
		return n
	}
	const control, capsAndNumLock, release = 4, 64 | 128, 3
	controlAlone := (at(1, 0)-1)&^capsAndNumLock == control
	switch code := int(letter); body[len(body)-1] {
	case 'u': // kitty: key:shifted:key on a US layout ; modifiers:event
		return (at(0, 0) == code || at(0, 2) == code) && controlAlone && at(1, 1) != release
	case '~': // modifyOtherKeys: 27 ; modifiers ; key
		return at(0, 0) == 27 && controlAlone && at(2, 0) == code
	case '_': // win32-input-mode: key ; scan code ; character ; down
		return at(2, 0) == code&0x1f && at(3, 0) == 1
	}
	return false
}

// What a terminal sends unprompted: focus, the mouse, and keys being let go.
var reports = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(\x1b\[([IO]|<?[\d;]+[Mm]|M[^\x1b]{2,3}|[\d:]+;\d+:3[u~A-Z]|\d*;\d*;\d*;0;[\d;]*_))*$`)
})

func isTyping(keys []byte) bool {
	return len(keys) > 0 && keys[0] != ansi.ESC || !reports().Match(keys)
}

// A keyWatcher looks for Ctrl-], and for Ctrl-\ while that leads somewhere, in a terminal's input.
type keyWatcher struct {
	key     []byte // an unfinished sequence
	sent    int    // how much of it has been let go
	inPaste bool
	// mayJump is set while another session calls, and jumped once the user has asked to go there.
	mayJump, jumped bool
	// keepsJump keeps that key from the program even while it leads nowhere, since it would be taken for SIGQUIT.
	keepsJump bool
}

// feed returns the input to pass on, up to either. It holds back an unfinished
// sequence, which flush lets go.
func (w *keyWatcher) feed(input []byte) (keys []byte, detach bool) {
	for _, b := range input {
		if b < ' ' && len(w.key) > 0 { // no sequence has a control in it
			keys = append(keys, w.flush()...)
			w.key, w.sent = w.key[:0], 0
		}
		if w.key = append(w.key, b); unfinished(w.key) {
			continue
		}
		switch string(w.key) {
		case pasteStart:
			w.inPaste = true
		case pasteEnd:
			w.inPaste = false
		}
		isJump := !w.inPaste && isControl(w.key, '\\')
		if w.jumped = isJump && w.mayJump; w.jumped || !w.inPaste && isControl(w.key, ']') {
			return keys, true
		}
		if !isJump || !w.keepsJump {
			keys = append(keys, w.key[w.sent:]...)
		}
		w.key, w.sent = w.key[:0], 0
	}
	return keys, false
}

func unfinished(key []byte) bool {
	if len(key) <= 2 {
		return string(key) == "\x1b" || string(key) == "\x1b["
	}
	return key[len(key)-1] < '@' && len(key) < maxKey
}

func (w *keyWatcher) holds() bool { return len(w.key) > w.sent }

func (w *keyWatcher) flush() []byte {
	keys := bytes.Clone(w.key[w.sent:])
	w.sent = len(w.key)
	return keys
}

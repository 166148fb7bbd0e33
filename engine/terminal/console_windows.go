package terminal

import (
	"os"
	"unicode/utf16"

	xwindows "github.com/charmbracelet/x/windows"
	"golang.org/x/sys/windows"
)

// enableSequences makes the console behave as a terminal does.
func enableSequences(out *os.File) (undo func()) {
	handle := windows.Handle(out.Fd())
	var mode uint32
	if windows.GetConsoleMode(handle, &mode) != nil {
		return func() {}
	}
	const asTerminal = windows.ENABLE_PROCESSED_OUTPUT | windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING | windows.DISABLE_NEWLINE_AUTO_RETURN
	_ = windows.SetConsoleMode(handle, mode|asTerminal)
	return func() { _ = windows.SetConsoleMode(handle, mode) }
}

// reader returns what reads the keys and resizes, and what makes that return.
// It waits for events and only then reads them, so no read is left pending.
func (c *console) reader() (read, interrupt func(), err error) {
	in := windows.Handle(c.in.Fd())
	var mode uint32
	if err := windows.GetConsoleMode(in, &mode); err != nil {
		return nil, nil, err
	}
	if err := windows.SetConsoleMode(in, mode|windows.ENABLE_VIRTUAL_TERMINAL_INPUT|windows.ENABLE_WINDOW_INPUT); err != nil {
		return nil, nil, err
	}
	stop, err := windows.CreateEvent(nil, 1, 0, nil)
	if err != nil {
		return nil, nil, err
	}
	read = func() {
		var events [256]xwindows.InputRecord
		var units []uint16
		for {
			var count uint32
			which, err := windows.WaitForMultipleObjects([]windows.Handle{stop, in}, false, windows.INFINITE)
			if err != nil || which == windows.WAIT_OBJECT_0 || xwindows.ReadConsoleInput(in, &events[0], uint32(len(events)), &count) != nil {
				return
			}
			units = c.appendKeys(units, events[:count])
			if len(units) == 0 || units[len(units)-1]&0xFC00 == 0xD800 { // half a character
				continue
			}
			if !c.deliver([]byte(string(utf16.Decode(units)))) {
				return
			}
			units = nil
		}
	}
	interrupt = func() {
		_ = windows.SetEvent(stop)
		for range c.input { // until read has returned
		}
		_ = windows.CloseHandle(stop)
	}
	return read, interrupt, nil
}

// appendKeys takes the characters of key events, which is how the console
// delivers sequences too.
func (c *console) appendKeys(units []uint16, events []xwindows.InputRecord) []uint16 {
	for _, event := range events {
		if event.EventType == xwindows.WINDOW_BUFFER_SIZE_EVENT {
			wake(c.resized)
		}
		if event.EventType != xwindows.KEY_EVENT {
			continue
		}
		key := event.KeyEvent()
		withControl := key.ControlKeyState&(xwindows.LEFT_CTRL_PRESSED|xwindows.RIGHT_CTRL_PRESSED) != 0
		isNUL := key.VirtualKeyCode == 0 || withControl && (key.VirtualKeyCode == ' ' || key.VirtualKeyCode == '2')
		if key.KeyDown && (key.Char != 0 || isNUL) {
			for range max(key.RepeatCount, 1) {
				units = append(units, uint16(key.Char))
			}
		}
	}
	return units
}

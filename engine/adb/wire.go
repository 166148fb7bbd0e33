// Package adb speaks the protocol between adb's clients and its server: it finds the
// server, asks it about devices, and stands between the two. It knows nothing of locks.
package adb

import (
	"fmt"
	"io"
	"strconv"
)

// A client sends frames: four hex digits of length, and that much text. The server
// answers each with one of these, and FAIL is followed by a frame that says why.
const (
	okay = "OKAY"
	fail = "FAIL"

	maxFrame = 0xffff
)

func frame(text string) string {
	text = text[:min(len(text), maxFrame)]
	return fmt.Sprintf("%04x%s", len(text), text)
}

func readText(r io.Reader, length int) (string, error) {
	data := make([]byte, length)
	n, err := io.ReadFull(r, data)
	return string(data[:n]), err
}

func readFrame(r io.Reader) (string, error) {
	digits, err := readText(r, 4)
	if err != nil {
		return "", err
	}
	length, err := strconv.ParseUint(digits, 16, 16)
	if err != nil {
		return "", fmt.Errorf("%q does not begin a message of adb's", digits)
	}
	return readText(r, int(length))
}

// A refusal is the server's own FAIL.
type refusal string

func (r refusal) Error() string { return string(r) }

// call makes a request, and returns once the server has accepted it.
func call(conn io.ReadWriter, request string) error {
	if _, err := io.WriteString(conn, frame(request)); err != nil {
		return err
	}
	status, err := readText(conn, len(okay))
	switch {
	case err != nil || status == okay:
		return err
	case status != fail:
		return fmt.Errorf("%q is not an answer of adb's", status)
	}
	why, err := readFrame(conn)
	if err != nil {
		return err
	}
	return refusal(why)
}

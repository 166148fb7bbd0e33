package host

import (
	"bufio"
	"encoding/binary"
	"encoding/json"
	"errors"
	"io"
	"net"
	"slices"

	"multichat/engine/fault"
	"multichat/engine/proc"
)

// Protocol is the version of all that is said on the socket. A host may be far older than its client.
const Protocol = 2

// A Request is what a connection is for. Its first frame is a hello that names one.
type Request string

// The requests. A session that runs no terminal, or that no tool drives, refuses those that need one.
const (
	Watch  Request = "watch"  // a bool, whether output counts; a value follows each change, and the connection ends with the host
	Exec   Request = "exec"   // a Program that the client runs on its own streams
	Jobs   Request = "jobs"   // a JobRequest; a JobAnswer
	Screen Request = "screen" // nothing; the terminal's screen
	Attach Request = "attach" // a viewer; then keys and sizes one way, and output and the end the other
	Rename Request = "rename" // a task; nothing
	Port   Request = "port"   // a name; the session's further port of that name
	Check  Request = "check"  // the command and its time limit; the job that runs it
	Run    Request = "run"    // a tool's command for the shell; how it stands

	Send    Request = "send"    // a prompt or keys for the terminal's program; a receipt
	Await   Request = "await"   // a receipt's ticket, or none; how the program stands once it no longer works
	Seen    Request = "seen"    // nothing; the user has looked at the agent
	Restart Request = "restart" // nothing; an agent that has exited runs again

	// These come from a room's runner, to the session of one of its chats.
	Ready Request = "ready" // nothing; the workspace, once it has been set up
	Order Request = "order" // a command, which runs once however often it is given; its outcome
	Look  Request = "look"  // words for the log; nothing, once the session shows how the chat stands
)

type hello struct {
	Protocol int             `json:"protocol"`
	Request  Request         `json:"request"`
	Params   json.RawMessage `json:"params"`
}

// A frame is one of these kinds, a big-endian 32-bit length, and that many bytes.
const (
	valueFrame = 'v' // a message, as JSON
	bytesFrame = 'b'

	headerSize = 5
	maxFrame   = 64 << 20
)

type message struct {
	Value   any           `json:"value,omitempty"`
	Failure *fault.Packed `json:"failure,omitempty"`
}

// ErrClosed is the other side's going, with nothing more to read.
var ErrClosed = errors.New("the connection was closed")

// A Conn carries frames. One goroutine at a time may send, and one receive.
type Conn struct {
	net.Conn
	in       *bufio.Reader
	out      *bufio.Writer
	received []byte
}

func newConn(conn net.Conn) *Conn {
	stream := proc.Quiet(conn)
	return &Conn{Conn: conn, in: bufio.NewReader(stream), out: bufio.NewWriter(stream)}
}

// Send sends a value, a failure, or both.
func (c *Conn) Send(value any, failure error) error {
	data, err := json.Marshal(message{value, fault.Pack(failure)})
	if err != nil {
		return err
	}
	return c.send(valueFrame, data)
}

// SendBytes sends the parts as one frame.
func (c *Conn) SendBytes(parts ...[]byte) error { return c.send(bytesFrame, parts...) }

// send writes a small frame at once, since each write would wake the other side.
func (c *Conn) send(kind byte, parts ...[]byte) error {
	length := 0
	for _, part := range parts {
		length += len(part)
	}
	_, _ = c.out.Write(binary.BigEndian.AppendUint32(append(c.out.AvailableBuffer(), kind), uint32(length)))
	for _, part := range parts {
		_, _ = c.out.Write(part) // Flush reports a failure
	}
	return c.out.Flush()
}

// Next reads a frame. It returns bytes, which last until the next call; or else
// it reads a value into value, which may be nil, and returns the failure that came with it.
func (c *Conn) Next(value any) (data []byte, err error) {
	header, err := c.in.Peek(headerSize)
	if err != nil {
		return nil, ErrClosed
	}
	kind, length := header[0], headerSize+int(binary.BigEndian.Uint32(header[1:]))
	if length > maxFrame || length < headerSize {
		return nil, ErrClosed
	}
	c.received = slices.Grow(c.received[:0], length)[:length]
	if _, err := io.ReadFull(c.in, c.received); err != nil {
		return nil, ErrClosed
	}
	if data = c.received[headerSize:]; kind == bytesFrame {
		return data, nil
	}
	told := message{Value: value}
	if json.Unmarshal(data, &told) != nil {
		return nil, ErrClosed
	}
	return nil, told.Failure.Err()
}

// Receive is Next where only a value can come.
func (c *Conn) Receive(value any) error {
	_, err := c.Next(value)
	return err
}

package android

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"multichat/test/rig"
)

// A Phone speaks adbd's side of the wire protocol: enough for shell, push and install. It runs
// nothing. Its shell answers getprop, and for any other command prints "ran" and the command.
type Phone struct {
	Properties map[string]string
	// Rate, if set, is how many bytes a second it takes.
	Rate int

	mu  sync.Mutex
	log []string
}

// Log is what was done to the phone: commands, "push PATH SIZE" and "install SIZE". It leaves out getprop.
func (p *Phone) Log() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.log)
}

func (p *Phone) note(format string, args ...any) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.log = append(p.log, fmt.Sprintf(format, args...))
}

func (p *Phone) listen(t testing.TB) (port int) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	rig.Must(t, err)
	t.Cleanup(func() { listener.Close() })
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go p.serve(conn) // until the server goes
		}
	}()
	return listener.Addr().(*net.TCPAddr).Port
}

const maxPayload = 1 << 20

type header struct {
	Command                    [4]byte
	From, To, Size, Sum, Magic uint32
}

// A stream is one service. Its number is the same on both sides.
type stream struct {
	conn net.Conn
	id   uint32
}

func (s stream) send(command string, data []byte) {
	h := header{Command: [4]byte([]byte(command)), From: s.id, To: s.id, Size: uint32(len(data))}
	if h.Magic = ^binary.LittleEndian.Uint32(h.Command[:]); command == "CNXN" {
		h.From, h.To = 0x01000001, maxPayload // the version that needs no checksums
	}
	message, _ := binary.Append(nil, binary.LittleEndian, h)
	_, _ = s.conn.Write(append(message, data...)) // the reading side notices a server that has gone
}

func (s stream) Write(data []byte) (int, error) {
	s.send("WRTE", data)
	return len(data), nil
}

func (p *Phone) serve(conn net.Conn) {
	defer conn.Close()
	inputs, buffer := map[uint32]*io.PipeWriter{}, make([]byte, maxPayload)
	for {
		var h header
		if binary.Read(conn, binary.LittleEndian, &h) != nil || h.Size > maxPayload {
			return
		}
		began, data, s := time.Now(), buffer[:h.Size], stream{conn, h.From}
		if _, err := io.ReadFull(conn, data); err != nil {
			return
		}
		switch input := inputs[h.From]; string(h.Command[:]) {
		case "CNXN":
			s.send("CNXN", []byte("device::ro.product.name=standin;ro.product.model=StandIn;ro.product.device=standin;features=cmd"))
		case "OPEN":
			in, input := io.Pipe()
			inputs[h.From] = input
			s.send("OKAY", nil)
			go func(service string) {
				p.run(service, bufio.NewReader(in), s)
				_ = in.Close()
				s.send("CLSE", nil)
			}(strings.TrimRight(string(data), "\x00"))
		case "WRTE":
			if p.Rate > 0 {
				time.Sleep(time.Duration(len(data))*time.Second/time.Duration(p.Rate) - time.Since(began))
			}
			if s.send("OKAY", nil); input != nil {
				_, _ = input.Write(data) // the service may have ended
			}
		case "CLSE":
			if input != nil {
				_ = input.Close()
				delete(inputs, h.From)
			}
		}
	}
}

func (p *Phone) run(service string, in *bufio.Reader, out io.Writer) {
	kind, command, _ := strings.Cut(service, ":")
	_, size, installs := strings.Cut(command, " -S ")
	switch {
	case kind == "sync":
		p.sync(in, out)
	case installs:
		length, _ := strconv.Atoi(strings.Fields(size)[0])
		taken, _ := in.Discard(length)
		p.note("install %d", taken)
		fmt.Fprintln(out, "Success")
	case strings.HasPrefix(command, "getprop"):
		fmt.Fprintln(out, p.Properties[strings.TrimPrefix(command, "getprop ")])
	default:
		p.note("%s", command)
		if fmt.Fprintln(out, "ran", command); command == "stream" {
			_, _ = io.Copy(io.Discard, in) // as logcat does, it lasts until the client leaves
		}
	}
}

// sync takes files, and keeps only their sizes.
func (p *Phone) sync(in *bufio.Reader, out io.Writer) {
	var path string
	for size := 0; ; {
		var request struct {
			ID     [4]byte
			Length uint32
		}
		if binary.Read(in, binary.LittleEndian, &request) != nil {
			return
		}
		switch length := int(request.Length); string(request.ID[:]) {
		case "STAT":
			_, _ = in.Discard(length)
			_, _ = out.Write(append([]byte("STAT"), make([]byte, 12)...))
		case "SEND":
			name := make([]byte, length)
			_, _ = io.ReadFull(in, name)
			path, _, _ = strings.Cut(string(name), ",")
			size = 0
		case "DATA":
			taken, _ := io.CopyN(io.Discard, in, int64(length))
			size += int(taken)
		case "DONE":
			p.note("push %s %d", path, size)
			_, _ = out.Write(append([]byte("OKAY"), make([]byte, 4)...))
		default:
			return
		}
	}
}

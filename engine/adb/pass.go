package adb

import (
	"context"
	"net"
	"sync"
	"time"
)

// partingWait is how long a client may keep a connection that the server has closed.
const partingWait = 10 * time.Second

const maxBuffer = 512 << 10

// pass sends the server a request, and then carries bytes both ways until the server is done.
func (x *exchange) pass(ctx context.Context, upstream net.Conn, request string, usesDevice bool) {
	var carrying sync.WaitGroup
	defer carrying.Wait()
	defer upstream.Close()
	defer context.AfterFunc(ctx, func() { _ = upstream.Close() })()
	if len(x.uses) > 0 {
		done := make(chan struct{})
		defer close(done)
		over := x.uses[len(x.uses)-1].Over()
		carrying.Go(func() {
			select {
			case <-over:
				x.cut()
			case <-done:
			}
		})
	}
	carrying.Go(func() {
		early, _ := x.in.Peek(x.in.Buffered())
		_, _ = upstream.Write(append([]byte(frame(request)), early...)) // the reading side notices a server that has gone
		carry(upstream, x.conn)
	})
	status, _ := readText(upstream, len(okay))
	if status == okay && usesDevice {
		x.uses[len(x.uses)-1].Began()
	}
	x.say(status)
	carry(x.conn, upstream)
	// Closing with the client's bytes unread would reset the connection, and lose it the server's last.
	_ = x.conn.SetReadDeadline(time.Now().Add(partingWait))
}

// carry copies a stream until either side breaks off, and passes its end on. The buffer
// grows with the traffic: large reads measured faster than io.Copy, also where that splices.
func carry(to, from net.Conn) {
	for buffer := make([]byte, 8<<10); ; {
		n, err := from.Read(buffer)
		if n > 0 {
			_, err = to.Write(buffer[:n])
		}
		if err != nil {
			break
		}
		if n == len(buffer) && n < maxBuffer {
			buffer = make([]byte, 4*n)
		}
	}
	if half, ok := to.(interface{ CloseWrite() error }); ok {
		_ = half.CloseWrite()
	}
}

package adb

import (
	"context"
	"io"
	"net"
	"runtime"
	"sync"
	"time"
)

// partingWait is how long a client may keep a connection that the server has closed.
const partingWait = 10 * time.Second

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

// carry copies a stream, and passes its end on. On Linux the bytes stay in the kernel.
func carry(to, from net.Conn) {
	if runtime.GOOS == "linux" {
		_, _ = io.Copy(to, from) // either side may break off
	} else { // the usual buffer holds only half of what adb writes at once
		_, _ = io.CopyBuffer(struct{ io.Writer }{to}, struct{ io.Reader }{from}, make([]byte, 128<<10))
	}
	if half, ok := to.(interface{ CloseWrite() error }); ok {
		_ = half.CloseWrite()
	}
}

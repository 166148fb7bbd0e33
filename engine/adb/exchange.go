package adb

import (
	"bufio"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"multichat/engine/fault"
)

// usualVersion is that of every adb since 2019.
const usualVersion = 41

// An exchange is one connection from a client.
type exchange struct {
	server Server
	conn   *net.TCPConn
	in     *bufio.Reader
	client func() (Client, error)
	cut    context.CancelFunc
	uses   []Use // the last is for the device that is used
}

func serve(ctx context.Context, server Server, conn *net.TCPConn, meet func(net.Conn) (Client, error)) {
	ctx, cut := context.WithCancel(ctx)
	defer cut()
	context.AfterFunc(ctx, func() { _ = conn.Close() })
	x := &exchange{server: server, conn: conn, in: bufio.NewReader(conn), cut: cut, client: sync.OnceValues(func() (Client, error) { return meet(conn) })}
	err := x.run(ctx)
	for _, use := range x.uses {
		use.End()
	}
	if err != nil {
		x.say(fail + frame(explain(err)))
	}
}

func explain(err error) string {
	if theirs, ok := errors.AsType[refusal](err); ok {
		return string(theirs)
	}
	f := fault.From(err)
	return fmt.Sprintf("multichat: %s: %s. %s", f.Code, f, f.Hint)
}

func (x *exchange) say(text string) { _, _ = io.WriteString(x.conn, text) } // the next read notices a client that has gone

func (x *exchange) run(ctx context.Context) error {
	first, err := readFrame(x.in)
	if err == nil && x.server.loopbackPort() == 0 { // not everyone who reaches the proxy could reach that
		_, err = x.client()
	}
	if err != nil {
		return err
	}
	r := parse(first)
	switch {
	case first == "host:version":
		return x.tellVersion(ctx)
	case first == "host:kill":
		if _, err := x.server.ask(ctx, "host:version"); errors.Is(err, ErrNoServer) {
			x.say(okay)
			return nil
		}
	case r.switches:
		if id, ok := x.transport(ctx, r); ok {
			return x.runSwitched(ctx, r, first, id)
		}
	}
	if err := x.admit(ctx, r); err != nil {
		return err
	}
	upstream, err := x.dial(ctx, !strings.HasPrefix(first, "host:emulator:"))
	if err == nil {
		x.pass(ctx, upstream, first, r.reach == oneDevice)
	}
	return err
}

// runSwitched accepts a switch in the server's name, to see what is wanted of the device. The
// server hears of it only after the wait, in which the holder may reboot the device.
func (x *exchange) runSwitched(ctx context.Context, r request, first string, id uint64) error {
	answer := []byte(okay)
	if r.wantsID {
		answer = binary.LittleEndian.AppendUint64(answer, id)
	}
	x.say(string(answer))
	service, err := readFrame(x.in)
	if err != nil {
		return err
	}
	r.reach = serviceReach(service)
	if err := x.admit(ctx, r); err != nil {
		return err
	}
	upstream, err := x.dial(ctx, true)
	if err != nil {
		return err
	}
	defer context.AfterFunc(ctx, func() { _ = upstream.Close() })()
	defer upstream.Close()
	if err = call(upstream, first); err == nil {
		_, err = readText(upstream, len(answer)-len(okay))
	}
	if err == nil {
		x.pass(ctx, upstream, service, r.reach == oneDevice)
	}
	return err
}

// serial asks the server which device a request means. It is empty if there is none, or several.
func (x *exchange) serial(ctx context.Context, r request) string {
	serial, err := x.server.ask(ctx, r.selector+":get-serialno")
	if err != nil || serial == "unknown" || strings.HasPrefix(serial, "?") {
		return ""
	}
	return serial
}

// transport is the number of the device that a request means, if the server has it.
func (x *exchange) transport(ctx context.Context, r request) (uint64, bool) {
	serial := x.serial(ctx, r)
	if serial == "" {
		return 0, false
	}
	devices, _ := x.server.Devices(ctx)
	devices = slices.DeleteFunc(devices, func(d Device) bool { return d.Serial != serial })
	if len(devices) != 1 {
		return 0, false
	}
	return devices[0].Transport, devices[0].Transport != 0
}

// admit waits for what a request reaches. "The only device" may be another one by then.
func (x *exchange) admit(ctx context.Context, r request) error {
	if r.reach == nothing {
		return nil
	}
	client, err := x.client()
	if err != nil {
		return err
	}
	meant := func() string {
		if r.reach == everyDevice {
			return ""
		}
		return cmp.Or(x.serial(ctx, r), r.named())
	}
	defer x.cutIfClientLeaves()()
	for serial := meant(); ; {
		use, err := client.Use(ctx, serial)
		if err != nil {
			return err
		}
		x.uses = append(x.uses, use)
		now := meant()
		if now == serial || now == "" {
			return nil
		}
		serial = now
	}
}

// cutIfClientLeaves reads ahead, and takes nothing of what it finds.
func (x *exchange) cutIfClientLeaves() (stop func()) {
	var watching sync.WaitGroup
	watching.Go(func() {
		_, err := x.in.Peek(x.in.Size())
		if timeout, ok := errors.AsType[net.Error](err); err != nil && (!ok || !timeout.Timeout()) {
			x.cut()
		}
	})
	return func() {
		_ = x.conn.SetReadDeadline(time.Now())
		watching.Wait()
		_ = x.conn.SetReadDeadline(time.Time{})
	}
}

// dial connects to the real server. The client has found the proxy, so it will start none itself.
func (x *exchange) dial(ctx context.Context, mayStart bool) (net.Conn, error) {
	conn, err := x.server.dial(ctx)
	if err != nil && mayStart && x.server.startable() && ctx.Err() == nil {
		var client Client
		if client, err = x.client(); err == nil {
			err = client.StartServer(ctx)
		}
		if err != nil {
			return nil, err
		}
		conn, err = x.server.dial(ctx)
	}
	if err != nil {
		return nil, fault.Failed("ADB_FAILED", "%w", err).Next("Start it outside the session, or see that ADB_SERVER_SOCKET and its like were right when the session started.")
	}
	return conn, nil
}

// tellVersion first replaces an old server. The client would kill it, and then fail to start its own on the proxy's port.
func (x *exchange) tellVersion(ctx context.Context) error {
	digits, err := x.server.ask(ctx, "host:version")
	if version, _ := strconv.ParseUint(digits, 16, 16); err == nil && version == usualVersion {
		x.say(okay + frame(digits))
		return nil
	} else if client, unknown := x.client(); err == nil && unknown == nil && x.server.startable() {
		if err := client.SuitServer(ctx, int(version)); err != nil {
			return err
		}
	}
	upstream, err := x.dial(ctx, true)
	if err == nil {
		x.pass(ctx, upstream, "host:version", false)
	}
	return err
}

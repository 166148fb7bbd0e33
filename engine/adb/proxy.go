package adb

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"sync"
	"time"
)

// A Client is the program at the other end of one connection, as whoever runs the proxy knows it.
type Client interface {
	// Use waits until the client may use the device with this serial, or with none any device.
	Use(ctx context.Context, serial string) (Use, error)
	// StartServer starts the real server, as the client would have.
	StartServer(ctx context.Context) error
	// SuitServer replaces a server of this version, if the client would have.
	SuitServer(ctx context.Context, version int) error
}

// A Use is leave for one connection to use a device.
type Use interface {
	// Began says that the device has taken the request, so that what it does may outlast the connection.
	Began()
	// Over is closed if the connection must end.
	Over() <-chan struct{}
	End()
}

// A Proxy takes connections in the server's place, and passes each on once its client may use the device that it names.
type Proxy struct {
	Route Route

	listener *net.TCPListener
	ctx      context.Context
	cut      context.CancelFunc
	serving  sync.WaitGroup
}

// Listen opens the route's port on the loopback. For port 0 the system chooses one that is not to be avoided.
func Listen(route Route, avoid func(port int) bool) (*Proxy, error) {
	const tries = 512 // some systems count upwards, through all that is avoided
	for range tries {
		listener, err := net.ListenTCP("tcp4", net.TCPAddrFromAddrPort(netip.AddrPortFrom(netip.MustParseAddr(loopback), uint16(route.Port))))
		if err != nil {
			return nil, err
		}
		if port := listener.Addr().(*net.TCPAddr).Port; route.Port != 0 || port != route.Server.loopbackPort() && !avoid(port) {
			p := &Proxy{Route: Route{port, route.Server}, listener: listener}
			p.ctx, p.cut = context.WithCancel(context.Background())
			return p, nil
		}
		_ = listener.Close()
	}
	return nil, errors.New("the system offers only ports of the sessions' own range")
}

// Serve begins to answer. meet finds out who has connected, or refuses them. It is
// called only if that matters, and at most once for a connection.
func (p *Proxy) Serve(meet func(net.Conn) (Client, error)) {
	p.serving.Go(func() {
		for {
			switch conn, err := p.listener.AcceptTCP(); {
			case err == nil:
				p.serving.Go(func() { serve(p.ctx, p.Route.Server, conn, meet) })
			case errors.Is(err, net.ErrClosed):
				return
			default: // such as too many open files, which passes
				time.Sleep(time.Second)
			}
		}
	})
}

// Close frees the port, and ends every connection.
func (p *Proxy) Close() {
	_ = p.listener.Close()
	p.cut()
	p.serving.Wait()
}

package restricted

import (
	"bufio"
	"context"
	"errors"
	"io"
	"net"
	"os"
	"runtime"
	"sync"
	"time"

	"multichat/engine/classify"
	"multichat/engine/fault"
	"multichat/engine/resource"
	"multichat/engine/session"
	"multichat/engine/state"
)

// The lender has a socket at which the account's sessions ask for what the user
// keeps. A connection is one request, and what it is lent lasts until it hangs up.

type request struct {
	Project string         `json:"project,omitempty"` // a fresh mirror of this folder
	Slot    session.ID     `json:"slot,omitempty"`    // a slot and a port for this session
	Port    session.ID     `json:"port,omitempty"`    // one more port for this session
	Loan    *resource.Loan `json:"loan,omitempty"`
}

type reply struct {
	Wait    *resource.Wait `json:"wait,omitempty"` // more replies follow
	Problem *fault.Packed  `json:"problem,omitempty"`
	Project projectKey     `json:"project,omitempty"`
	Name    string         `json:"name,omitempty"`
	Slot    session.Slot   `json:"slot,omitempty"`
	Port    int            `json:"port,omitempty"`
}

const (
	maxVisits      = 256
	maxRequestSize = 64 << 10
	socketPatience = 30 * time.Second
)

func (l *lender) listen() (net.Listener, error) {
	if err := state.Remove(l.rec.socket()); err != nil {
		return nil, err
	}
	socket, err := net.Listen("unix", l.rec.socket())
	if err != nil {
		return nil, err
	}
	// Its folder says who may reach it.
	if err := os.Chmod(l.rec.socket(), 0o666); err != nil && runtime.GOOS != "windows" {
		return nil, errors.Join(err, socket.Close())
	}
	return socket, nil
}

// accept takes connections while open lasts. Loans may last as long as lending does.
func (l *lender) accept(open, lending context.Context, socket net.Listener, answering *sync.WaitGroup) {
	defer context.AfterFunc(open, func() { _ = socket.Close() })()
	seats := make(chan struct{}, maxVisits)
	for {
		conn, err := socket.Accept()
		if err != nil {
			return
		}
		select {
		case seats <- struct{}{}:
			answering.Go(func() {
				l.answer(open, lending, conn)
				<-seats
			})
		default:
			_ = conn.Close()
		}
	}
}

func (l *lender) answer(open, lending context.Context, conn net.Conn) {
	defer conn.Close()
	defer context.AfterFunc(lending, func() { _ = conn.Close() })()
	var q request
	_ = conn.SetReadDeadline(time.Now().Add(socketPatience))
	if receive(bufio.NewReader(io.LimitReader(conn, maxRequestSize)), &q) != nil {
		return
	}
	_ = conn.SetReadDeadline(time.Time{})
	present, left := context.WithCancel(open)
	defer left()
	go func() {
		_, _ = conn.Read(make([]byte, 1))
		left()
	}()
	tell := func(r reply) {
		_ = conn.SetWriteDeadline(time.Now().Add(socketPatience))
		if send(conn, r) != nil {
			left()
		}
	}
	var granted reply
	var takeBack func()
	var err error
	switch {
	case q.Loan != nil:
		takeBack, err = l.lendResources(present, *q.Loan, func(w resource.Wait) { tell(reply{Wait: &w}) })
	case q.Slot != "":
		granted, takeBack, err = l.lendSlot(present, open, q.Slot)
	case q.Port != "":
		granted, takeBack, err = l.lendPort(present, open, q.Port)
	default:
		granted, err = l.showProject(open, q.Project)
	}
	granted.Problem = fault.Pack(err)
	if tell(granted); takeBack == nil {
		return
	}
	defer takeBack()
	<-present.Done()
	// What the guest leaves in use must be in the table before the loan ends.
	for l.look(open) != nil {
		select {
		case <-time.After(time.Second):
		case <-lending.Done():
			return
		}
	}
}

func (l *lender) showProject(ctx context.Context, dir string) (reply, error) {
	rec, err := l.read() // it may have been approved just now
	if err != nil {
		return reply{}, err
	}
	p, err := rec.projectAt(dir)
	if err != nil {
		return reply{}, err
	}
	return reply{Project: p.Key, Name: p.name()}, l.refresh(ctx, rec, p)
}

func (l *lender) lendSlot(present, open context.Context, id session.ID) (granted reply, takeBack func(), err error) {
	if _, whole := session.ParseID(string(id)); !whole || l.e.Sessions.Knows(id) {
		return granted, nil, fault.Invalid("SESSION_NOT_FOUND", "%q is not a session of the restricted account", id)
	}
	// So that a slot whose session has just ended counts as free, on either side.
	_, _ = l.look(open), l.e.Sessions.Recover(open)
	err = l.e.Sessions.Lend(present, func(slot session.Slot, port int) error {
		granted = reply{Slot: slot, Port: port}
		takeBack = func() { _ = l.change(func() { delete(l.starting, id) }) }
		return l.change(func() {
			l.starting[id] = guestView(session.View{
				Facts: session.Facts{ID: id, Slot: slot, Port: port}, State: session.Working, Activity: classify.Run,
				Command: "starting", Lease: session.LeaseNone, Since: time.Now(),
			}, l.rec.Account)
		})
	})
	return granted, takeBack, err
}

func (l *lender) lendResources(ctx context.Context, loan resource.Loan, waiting func(resource.Wait)) (takeBack func(), err error) {
	l.mu.Lock()
	twice := l.lent[loan.Token]
	l.lent[loan.Token] = true
	l.mu.Unlock()
	if twice {
		return nil, fault.Invalid("RESOURCE_INVALID", "the request's token is in use")
	}
	hold, err := l.e.Broker.Lend(ctx, loan, waiting)
	takeBack = func() {
		hold.Release()
		l.mu.Lock()
		defer l.mu.Unlock()
		delete(l.lent, loan.Token)
	}
	if err != nil {
		takeBack()
		return nil, err
	}
	return takeBack, nil
}

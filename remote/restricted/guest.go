package restricted

import (
	"bufio"
	"context"
	"errors"
	"io"
	"net"
	"os"
	"path/filepath"
	"sync"
	"time"

	"multichat/engine"
	"multichat/engine/fault"
	"multichat/engine/resource"
	"multichat/engine/session"
	"multichat/engine/state"
	"multichat/engine/workspace"
	"multichat/gitops"
)

// guestFile marks a home as the account's, and names its site.
const guestFile = "guest.json"

// Share joins a home to the other account's, if there is one. Every process
// that opens a home calls it, so it costs one failed open.
func Share(e *engine.Engine) {
	r := New(e)
	if g := (guest{e: e}); state.Read(r.path(guestFile), &g.site) == nil {
		e.Sessions.Sharing = session.Sharing{Borrow: g.borrowSlot, BorrowPort: g.borrowPort, Redirect: g.redirect}
		e.Broker.Sharing = resource.Sharing{Borrow: g.borrowResources}
		return
	}
	e.Sessions.Sharing = session.Sharing{
		Guests: func() []session.View { return r.published().Views },
		Caller: func() (string, string, bool) {
			rec, _ := r.read()
			return rec.executable(), rec.multichatHome(), rec.Active
		},
	}
	e.Broker.Sharing = resource.Sharing{
		Guests: func() []resource.Loan { return r.published().Standing },
		EndGuests: func() error {
			if rec, err := r.read(); err == nil {
				return r.quiesce(context.Background(), rec)
			}
			return nil
		},
	}
}

// guest is a process of the account.
type guest struct {
	site
	e *engine.Engine
}

// ask asks at the socket. What it is lent lasts until conn closes.
func (g guest) ask(ctx context.Context, q request, waiting func(resource.Wait)) (reply, *net.UnixConn, error) {
	closed := func(err error) error {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		return fault.Failed("REMOTE_IS_OFF", "the user's MultiChat does not answer: %w", err).Next("The restricted account works only while remote access is On.")
	}
	conn, err := net.DialUnix("unix", nil, &net.UnixAddr{Net: "unix", Name: g.socket()})
	if err != nil {
		return reply{}, nil, closed(err)
	}
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	_ = send(conn, q) // a closed socket shows in the reply
	for in := bufio.NewReader(conn); ; {
		var r reply
		switch err := receive(in, &r); {
		case err != nil:
			_ = conn.Close()
			return r, nil, closed(err)
		case r.Problem != nil:
			_ = conn.Close()
			return r, nil, r.Problem.Err()
		case r.Wait == nil:
			return r, conn, nil
		case waiting != nil:
			waiting(*r.Wait)
		}
	}
}

func (g guest) borrowSlot(ctx context.Context, id session.ID) (session.Slot, int, func(), error) {
	r, conn, err := g.ask(ctx, request{Slot: id}, nil)
	return r.Slot, r.Port, func() { _ = conn.Close() }, err
}

func (g guest) borrowPort(ctx context.Context, id session.ID) (int, func(), error) {
	r, conn, err := g.ask(ctx, request{Port: id}, nil)
	return r.Port, func() { _ = conn.Close() }, err
}

func (g guest) borrowResources(ctx context.Context, loan resource.Loan, waiting func(resource.Wait)) (func(), error) {
	_, conn, err := g.ask(ctx, request{Loan: &loan}, waiting)
	// It waits for the socket to hang up, so that the next command finds them free.
	return sync.OnceFunc(func() {
		_, _ = conn.CloseWrite(), conn.SetReadDeadline(time.Now().Add(5*time.Second))
		_, _ = io.Copy(io.Discard, conn)
		_ = conn.Close()
	}), err
}

func (g guest) clones() string { return filepath.Join(g.e.Home.Dir, "clones") }

// redirect has a session work in a worktree of the project's clone.
func (g guest) redirect(ctx context.Context, wanted *workspace.Request) error {
	dir, err := filepath.Abs(wanted.Project)
	if err != nil || within(dir, g.e.Home.Workspaces) {
		return err
	}
	if wanted.InPlace {
		return fault.Invalid("WORKTREE_REQUIRED", "the restricted account cannot work in the user's own folder").Next("Leave out --no-worktree.")
	}
	r, conn, err := g.ask(ctx, request{Project: dir}, nil)
	if err != nil {
		return err
	}
	_ = conn.Close()
	wanted.Project = filepath.Join(g.clones(), string(r.Project), r.Name+".git")
	return g.follow(ctx, wanted.Project)
}

// follow makes a clone, or brings its refs in line with the mirror.
func (g guest) follow(ctx context.Context, clone string) error {
	release, err := workspace.LockRepository(ctx, g.e.Home, clone)
	if err != nil {
		return err
	}
	defer release()
	return gitops.CopyAt(clone).Share(ctx, gitops.CopyAt(g.mirror(keyOf(clone))))
}

func keyOf(clone string) projectKey { return projectKey(filepath.Base(filepath.Dir(clone))) }

// openGuest opens the account's home, and marks it.
func openGuest(s site, defaults []byte) (guest, error) {
	e, err := engine.Open(s.multichatHome(), defaults)
	if err != nil {
		return guest{}, err
	}
	r := New(e)
	err = errors.Join(os.MkdirAll(r.path(""), 0o700), state.Publish(r.path(guestFile), s))
	Share(e)
	return guest{s, e}, err
}

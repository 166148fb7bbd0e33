package host

import (
	"context"
	"crypto/rand"
	"net"
	"os"
	"path/filepath"

	"github.com/Microsoft/go-winio"
	"golang.org/x/sys/windows"

	"multichat/engine/state"
)

// The socket is a named pipe, which has an access list of its own and no limit
// on the home's length. Its name is random, so that nobody can take it first.
func addressFile(folder string) string { return filepath.Join(folder, "scratch", "socket") }

func listen(folder string) (net.Listener, error) {
	user, err := windows.GetCurrentProcessToken().GetTokenUser()
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(filepath.Dir(addressFile(folder)), 0o700); err != nil {
		return nil, err
	}
	name := `\\.\pipe\multichat-` + rand.Text()
	listener, err := winio.ListenPipe(name, &winio.PipeConfig{
		SecurityDescriptor: "D:P(A;;GA;;;" + user.User.Sid.String() + ")", InputBufferSize: 64 << 10, OutputBufferSize: 64 << 10,
	})
	if err != nil {
		return nil, err
	}
	// The listener reserves the name with an instance that nobody serves. Windows
	// refuses this knock, but Wine would give that instance to the first real client.
	if unserved, err := os.Open(name); err == nil {
		_ = unserved.Close()
	}
	if err := state.WriteFile(addressFile(folder), []byte(name)); err != nil {
		_ = listener.Close()
		return nil, err
	}
	return listener, nil
}

func dial(ctx context.Context, folder string) (net.Conn, error) {
	name, err := os.ReadFile(addressFile(folder))
	if err != nil {
		return nil, err
	}
	return winio.DialPipeContext(ctx, string(name))
}

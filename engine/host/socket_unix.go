//go:build unix

package host

import (
	"context"
	"errors"
	"net"
	"os"
	"path/filepath"
)

const (
	socketName = "socket"
	// maxSocketPath is what macOS allows. Linux allows four bytes more.
	maxSocketPath = 103
)

// socketFolder is removed when the session ends, however it ends.
func socketFolder(folder string) string { return filepath.Join(folder, "scratch") }

func listen(folder string) (listener net.Listener, err error) {
	if err := os.MkdirAll(socketFolder(folder), 0o700); err != nil {
		return nil, err
	}
	err = withSocketPath(folder, func(path string) error {
		_ = os.Remove(path) // an earlier owner's
		socket, err := net.ListenUnix("unix", &net.UnixAddr{Name: path})
		if err != nil {
			return err
		}
		socket.SetUnlinkOnClose(false) // by then the path may be a resumed session's
		if err := os.Chmod(path, 0o600); err != nil {
			return errors.Join(err, socket.Close())
		}
		listener = socket
		return nil
	})
	return listener, err
}

func dial(ctx context.Context, folder string) (conn net.Conn, err error) {
	err = withSocketPath(folder, func(path string) error {
		conn, err = new(net.Dialer).DialContext(ctx, "unix", path)
		return err
	})
	return conn, err
}

// withSocketPath reaches a socket whose path is too long through a private link
// that lasts for the one call. The socket itself stays in the session's folder.
func withSocketPath(folder string, use func(path string) error) error {
	if path := filepath.Join(socketFolder(folder), socketName); len(path) <= maxSocketPath {
		return use(path)
	}
	short, err := os.MkdirTemp("/tmp", "multichat-") // TMPDIR may be long too
	if err != nil {
		return err
	}
	defer os.RemoveAll(short)
	link := filepath.Join(short, "session")
	if err := os.Symlink(socketFolder(folder), link); err != nil {
		return err
	}
	return use(filepath.Join(link, socketName))
}

//go:build unix

package proc

import "os"

// IsMine reports whether p runs as the user of this process.
func (p Process) IsMine() bool {
	users, _ := p.details().Uids()
	return len(users) > 0 && int(users[0]) == os.Getuid()
}

// Package android gives a test a real adb server of its own, and phones that are stand-ins.
package android

import (
	"fmt"
	"strings"

	"multichat/test/rig"
)

// ADB is the real adb, in a world whose server is on the world's own port.
type ADB struct {
	*rig.World
	Path string
}

// New starts no server, and stops the one that runs when the test ends. A server finds no device by itself.
func New(w *rig.World) ADB {
	w.T.Helper()
	a := ADB{w.With("ADB_MDNS=0", "ADB_MDNS_AUTO_CONNECT=0", "ADB_EMU=0", "ADB_LOCAL_TRANSPORT_MAX_PORT=0", "ADB_USB=0", "TMPDIR="+w.Root), rig.Need(w.T, "adb")}
	w.T.Cleanup(func() { a.Exec(a.Path, "kill-server") })
	return a
}

// Connect joins a phone over the network, and returns the serial that it gets.
func (a ADB) Connect(p *Phone) string {
	a.T.Helper()
	serial := fmt.Sprint("127.0.0.1:", p.listen(a.T))
	return a.connect(serial, serial)
}

// Boot joins a phone as an emulator.
func (a ADB) Boot(p *Phone) string {
	a.T.Helper()
	console, port := (&Phone{}).listen(a.T), p.listen(a.T)
	return a.connect(fmt.Sprintf("emu:%d,%d", console, port), fmt.Sprint("emulator-", console))
}

func (a ADB) connect(address, serial string) string {
	a.T.Helper()
	a.Exec(a.Path, "connect", address).OK()
	rig.Eventually(a.T, serial+" to be attached", func() bool { return strings.Contains(a.Exec(a.Path, "devices").Stdout, serial+"\tdevice") })
	return serial
}

package commander

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/godbus/dbus/v5"
)

const (
	logind        = "org.freedesktop.login1"
	logindSession = logind + ".Session"
	properties    = "org.freedesktop.DBus.Properties"
)

// onScreenLock calls watching once it is, and locked each time that a login
// session of this user locks. It returns when it can no longer tell.
//
// logind sends Lock when it is asked to lock, and a desktop that locks by itself
// sets LockedHint.
func onScreenLock(ctx context.Context, watching, locked func()) error {
	bus, err := dbus.ConnectSystemBus(dbus.WithContext(ctx))
	if err != nil {
		return errors.New("there is no system bus to reach logind on")
	}
	defer bus.Close()
	signals := make(chan *dbus.Signal, 16)
	bus.Signal(signals)
	from := dbus.WithMatchSender(logind)
	var owner string
	if err := errors.Join(
		bus.AddMatchSignal(from, dbus.WithMatchInterface(logindSession), dbus.WithMatchMember("Lock")),
		bus.AddMatchSignal(from, dbus.WithMatchInterface(properties), dbus.WithMatchArg(0, logindSession)),
		bus.BusObject().Call("org.freedesktop.DBus.GetNameOwner", 0, logind).Store(&owner),
	); err != nil {
		return fmt.Errorf("logind does not answer: %w", err)
	}
	watching()
	for signal := range signals {
		if isLock(signal) && isOwn(bus.Object(logind, signal.Path)) {
			locked()
		}
	}
	return errors.New("the system bus has gone")
}

func isLock(signal *dbus.Signal) bool {
	var name string
	var changed map[string]dbus.Variant
	var dropped []string
	return signal.Name == logindSession+".Lock" ||
		dbus.Store(signal.Body, &name, &changed, &dropped) == nil && changed["LockedHint"].Value() == true
}

// isOwn errs towards switching Off.
func isOwn(session dbus.BusObject) bool {
	var user struct {
		UID  uint32
		Path dbus.ObjectPath
	}
	return session.StoreProperty(logindSession+".User", &user) != nil || int(user.UID) == os.Getuid()
}

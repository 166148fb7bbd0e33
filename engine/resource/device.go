package resource

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"multichat/engine/adb"
	"multichat/engine/fault"
	"multichat/engine/session"
	"multichat/locks"
)

const (
	// adbWait allows for adb starting its server.
	adbWait = 8 * time.Second
	// deviceWait lets a short command finish before a session is refused its device.
	deviceWait = 2 * time.Second
)

// Device is a phone or emulator that adb lists.
type Device struct {
	Serial   string           `json:"serial"`
	State    string           `json:"state"` // in adb's words: device, offline, unauthorized…
	Model    string           `json:"model"`
	Resource locks.Resource   `json:"resource"`
	SameAs   []locks.Resource `json:"sameAs"` // its other names
	Holder   string           `json:"holder"` // empty if it is free
}

// Devices lists what is attached, and who holds it. Without adb nothing is.
func (b *Broker) Devices(ctx context.Context) ([]Device, error) {
	devices, err := b.attached(ctx, "-l")
	if errors.Is(err, exec.ErrNotFound) {
		return []Device{}, nil
	}
	if err != nil {
		return nil, err
	}
	all, err := b.tickets(ctx)
	for i, device := range devices {
		holds := func(t locks.Ticket) bool {
			return t.Stage != locks.Waiting && slices.ContainsFunc(t.Resources, device.is)
		}
		if holder := slices.IndexFunc(all, holds); holder >= 0 {
			devices[i].Holder = b.party(all[holder]).Name
		}
	}
	return devices, err
}

// Device holds a device for a whole session: the one with that serial, attached
// or not, or for "any" the first attached one that is free.
func (b *Broker) Device(ctx context.Context, id session.ID, serial string) (string, *Hold, error) {
	take := func(resource locks.Resource, wait time.Duration) (*Hold, error) {
		return b.Acquire(ctx, Request{
			Session: id, Resources: []locks.Resource{resource}, Command: "session --device", Program: "session --device", Lasting: true, Deadline: time.Now().Add(wait),
		})
	}
	if serial = strings.TrimSpace(serial); !strings.EqualFold(serial, "any") {
		resource, err := locks.Serial(serial)
		if err != nil || serial == "" {
			return "", nil, fault.Invalid("DEVICE_INVALID", "%q is not a device's serial", serial).Next("Pass one that adb devices lists, or any.")
		}
		hold, err := take(resource, deviceWait)
		if fault.Is(err, "RESOURCE_BUSY") {
			err = fault.From(err).Next("Try again later, or pass --device any for a free one.")
		}
		return serial, hold, err
	}
	devices, err := b.attached(ctx)
	if err != nil {
		return "", nil, err
	}
	var reasons []string
	for _, device := range devices {
		if device.State != adb.Usable {
			reasons = append(reasons, device.Serial+" is "+device.State)
			continue
		}
		hold, err := take(device.Resource, 0)
		if err == nil || fault.From(err).Kind != fault.KindBusy {
			return device.Serial, hold, err
		}
		reasons = append(reasons, err.Error())
	}
	if len(devices) == 0 {
		reasons = []string{"adb devices lists none"}
	}
	return "", nil, fault.Busy("NO_FREE_DEVICE", "no attached device is free: %s", strings.Join(reasons, "; ")).
		Next("Attach a device or start an emulator, or wait for one to be given back.")
}

func (b *Broker) attached(ctx context.Context, flags ...string) ([]Device, error) {
	out, err := b.runADB(ctx, adbWait, "adb", adb.Direct(os.Environ()), append([]string{"devices"}, flags...)...)
	var devices []Device
	if err == nil {
		devices, err = parseDevices(out)
	}
	if err != nil {
		return nil, fault.Failed("ADB_FAILED", "adb devices: %w", err).Next("Check that adb is on the PATH, and that adb devices works.")
	}
	known := b.aliases(ctx, adb.ServerOf(os.Environ()))
	for i, device := range devices {
		devices[i].SameAs = slices.DeleteFunc(known.of(device.Resource), func(r locks.Resource) bool { return r == device.Resource })
	}
	return devices, nil
}

// parseDevices reads the answer to adb devices, with or without -l.
func parseDevices(out string) ([]Device, error) {
	_, list, ok := strings.Cut(out, "List of devices attached")
	if !ok {
		return nil, errors.New("it printed no list of devices")
	}
	devices := []Device{}
	for _, listed := range adb.ParseDevices(list) {
		resource, err := locks.Serial(listed.Serial)
		if err != nil {
			return nil, err
		}
		devices = append(devices, Device{Serial: listed.Serial, State: listed.State, Model: listed.Model, Resource: resource})
	}
	return devices, nil
}

// is reports whether r may stand for the device.
func (d Device) is(r locks.Resource) bool {
	return d.Resource.Conflicts(r) || slices.ContainsFunc(d.SameAs, r.Conflicts)
}

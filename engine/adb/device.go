package adb

import (
	"context"
	"io"
	"net"
	"slices"
	"strconv"
	"strings"
)

// Usable is the state of a device that takes commands.
const Usable = "device"

// Device is one line of the server's list.
type Device struct {
	Serial, State, Model string
	// Transport numbers the server's connection to it. A device that comes again gets a new one.
	Transport uint64
}

// ParseDevices reads the lines of adb devices, with or without -l.
func ParseDevices(list string) (devices []Device) {
	for line := range strings.Lines(list) {
		words := strings.Fields(line)
		if len(words) == 0 || words[0] == "*" || words[0] == "adb" {
			continue // older versions speak of their server here
		}
		// A serial may have spaces in it. Only the short form ends it with a tab.
		end := 1
		if serial, _, tabbed := strings.Cut(line, "\t"); tabbed {
			end = len(strings.Fields(serial))
		} else if i := slices.IndexFunc(words, beginsState); i > 0 {
			end = i
		}
		device := Device{Serial: strings.Join(words[:end], " ")}
		if end < len(words) {
			device.State = words[end]
		}
		if device.State == "no" {
			device.State = "no permissions"
		}
		for _, word := range words[end:] {
			switch name, text, _ := strings.Cut(word, ":"); name {
			case "model":
				device.Model = text
			case "transport_id":
				device.Transport, _ = strconv.ParseUint(text, 10, 64)
			}
		}
		devices = append(devices, device)
	}
	return devices
}

func beginsState(word string) bool {
	return slices.Contains([]string{Usable, "offline", "unauthorized", "no", "recovery", "sideload", "bootloader"}, word)
}

// Identity is what a device is, however it is reached. Either part may be unknown.
type Identity struct {
	Serial string `json:"serial,omitempty"` // the one that it has on USB
	AVD    string `json:"avd,omitempty"`
}

// MayBeAlias reports whether a serial says only how a device is reached: it is an address,
// an mDNS name or an emulator's port.
func MayBeAlias(serial string) bool {
	return strings.Contains(serial, ":") || strings.Contains(serial, "._adb") || strings.HasPrefix(serial, "emulator-")
}

// Advertised is the USB serial in an mDNS name: adb-SERIAL-XXXXXX._adb-tls-connect._tcp, or adb-SERIAL._adb._tcp.
func Advertised(name string) (serial string) {
	instance, service, _ := strings.Cut(name, "._adb")
	serial, ok := strings.CutPrefix(instance, "adb-")
	if !ok || service == "" {
		return ""
	}
	if strings.HasPrefix(service, "-tls") {
		return serial[:max(strings.LastIndexByte(serial, '-'), 0)]
	}
	return serial
}

// Identify asks a device what it is. That changes nothing there, so it needs no lock.
func (s Server) Identify(ctx context.Context, serial string) (id Identity, err error) {
	property := func(name string) (text string) {
		if err == nil {
			text, err = s.converse(ctx, func(conn net.Conn) (string, error) {
				data, err := io.ReadAll(io.LimitReader(conn, 1<<10))
				return string(data), err
			}, "host:transport:"+serial, "shell:getprop "+name)
		}
		if words := strings.Fields(text); len(words) == 1 { // more is a complaint
			return words[0]
		}
		return ""
	}
	number := property("ro.serialno")
	switch upper := strings.ToUpper(number); {
	case strings.HasPrefix(serial, "emulator-") || strings.HasPrefix(upper, "EMULATOR"): // all of one version share a number
		if id.AVD = property("ro.boot.qemu.avd_name"); id.AVD == "" {
			id.AVD = property("ro.kernel.qemu.avd_name")
		}
	case upper != "UNKNOWN" && upper != "0123456789ABCDEF": // what makers leave there
		id.Serial = number
	}
	return id, err
}

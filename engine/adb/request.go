package adb

import (
	"slices"
	"strings"
)

// A reach is how much a request can disturb.
type reach int

const (
	nothing reach = iota
	oneDevice
	everyDevice
)

// A request is what one frame from a client asks for.
type request struct {
	reach reach
	// selector chooses the device, as the prefix of a question about it: host, host-usb, host-serial:S…
	selector string
	// switches is set if the connection then belongs to that device, and the next frame names its service.
	switches bool
	// wantsID is set if the answer to that has the transport's number.
	wantsID bool
}

const (
	bySerial = "host-serial:"
	byID     = "host-transport-id:"
)

// Each of these begins a command to the server.
var (
	questions = []string{"features", "host-features", "get-state", "get-serialno", "get-devpath", "wait-for-", "list-forward", "version", "devices", "track-"}
	changes   = []string{"forward:", "killforward", "reconnect", "attach", "detach"}
	switches  = []string{"transport", "tport:"}
)

func begins(text string, beginnings []string) bool {
	return slices.ContainsFunc(beginnings, func(b string) bool { return strings.HasPrefix(text, b) })
}

// parse reads a connection's first frame. An unknown command counts if it names a device.
func parse(text string) request {
	selector, command := split(text)
	address, disconnects := strings.CutPrefix(command, "disconnect:")
	switch {
	case selector == "":
		return request{}
	case begins(command, switches):
		return request{reach: oneDevice, selector: switchedTo(selector, command), switches: true, wantsID: strings.HasPrefix(command, "tport:")}
	case command == "kill", command == "killforward-all", command == "reconnect-offline", disconnects && address == "":
		return request{reach: everyDevice}
	case disconnects:
		return request{reach: oneDevice, selector: bySerial + address}
	case begins(command, changes), selector != "host" && !begins(command, questions):
		return request{reach: oneDevice, selector: selector}
	}
	return request{}
}

// split parts a request to the server. A serial may have colons in it, and so may the command.
func split(text string) (selector, command string) {
	if rest, ok := strings.CutPrefix(text, bySerial); ok {
		end := strings.LastIndexByte(rest, ':')
		for i := range len(rest) {
			if rest[i] == ':' && begins(rest[i+1:], slices.Concat(questions, changes, switches)) {
				end = i
				break
			}
		}
		return bySerial + rest[:max(end, 0)], rest[end+1:]
	}
	if rest, ok := strings.CutPrefix(text, byID); ok {
		id, command, _ := strings.Cut(rest, ":")
		return byID + id, command
	}
	if selector, command, _ = strings.Cut(text, ":"); selector == "host" || selector == "host-usb" || selector == "host-local" {
		return selector, command
	}
	return "", ""
}

func switchedTo(selector, command string) string {
	for prefix, chosen := range map[string]string{"tport:serial:": bySerial, "transport:": bySerial, "transport-id:": byID} {
		if name, ok := strings.CutPrefix(command, prefix); ok {
			return chosen + name
		}
	}
	switch kind := command[strings.LastIndexAny(command, ":-")+1:]; {
	case selector != "host":
		return selector
	case kind == "usb" || kind == "local":
		return "host-" + kind
	}
	return "host"
}

// named is the serial that a request spells out, and empty if it only describes a device.
func (r request) named() string {
	serial, ok := strings.CutPrefix(r.selector, bySerial)
	if !ok || begins(serial, []string{"usb:", "product:", "model:", "device:"}) {
		return ""
	}
	return serial
}

// serviceReach reads the frame that follows a switch. Gradle and Flutter read every device's
// properties to choose one, and debuggers follow its processes: those must wait for nobody.
func serviceReach(service string) reach {
	if selector, command := split(service); selector != "" {
		r := parse(service)
		if r.reach == oneDevice && (selector != "host" || !begins(command, changes)) {
			return everyDevice // it may mean another than the connection's
		}
		return r.reach
	}
	name, command, _ := strings.Cut(service, ":")
	name, _, _ = strings.Cut(name, ",")
	if service == "track-jdwp" || service == "track-app" || name == "shell" && command == "getprop" {
		return nothing
	}
	return oneDevice
}

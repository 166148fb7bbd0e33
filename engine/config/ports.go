package config

import (
	"fmt"
	"regexp"
	"strings"

	"multichat/engine/plain"
)

// PortName names one of a session's further ports.
type PortName string

var portName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_-]{0,31}$`)

// Check refuses a name that cannot be part of a variable's.
func (n PortName) Check() error {
	if !portName.MatchString(string(n)) {
		return fmt.Errorf("%q is not a port's name: use up to 32 letters, digits, - and _", plain.Clip(string(n), 40))
	}
	return nil
}

// Variable is the one that holds the port: PORT_API for api.
func (n PortName) Variable() string {
	return "PORT_" + strings.ToUpper(strings.ReplaceAll(string(n), "-", "_"))
}

// MaxPorts is how many further ports a session may have.
const MaxPorts = 16

func checkPorts(names []PortName) error {
	if len(names) > MaxPorts {
		return fmt.Errorf("ports has %d names, and may have %d", len(names), MaxPorts)
	}
	first := map[string]PortName{}
	for _, name := range names {
		if err := name.Check(); err != nil {
			return err
		}
		if other, taken := first[name.Variable()]; taken {
			return fmt.Errorf("the ports %q and %q both give %s: leave one out", other, name, name.Variable())
		}
		first[name.Variable()] = name
	}
	return nil
}

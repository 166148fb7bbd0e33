package config

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"multichat/engine/plain"
)

// PortName names one of a session's further ports.
type PortName string

// Check refuses a name that cannot be part of a variable's.
func (n PortName) Check() error {
	if _, err := strconv.Atoi(string(n)); err == nil {
		return fmt.Errorf("%s is a number, and a port goes by a name, such as api: each session gets a number of its own", plain.Clip(string(n), 40))
	}
	const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	if len(n) > 32 || strings.IndexAny(string(n), letters) != 0 || strings.Trim(string(n), letters+"-_") != "" {
		return fmt.Errorf("%q is not a port's name: use up to 32 letters, digits, - and _", plain.Clip(string(n), 40))
	}
	return nil
}

// Variable is the one that holds the port: PORT_API for api.
func (n PortName) Variable() string {
	return "PORT_" + strings.ToUpper(strings.ReplaceAll(string(n), "-", "_"))
}

// SplitPorts takes names as they are typed, of which one text may have several.
func SplitPorts[Text ~string](typed []Text) (names []PortName) {
	for _, text := range typed {
		for name := range strings.FieldsFuncSeq(string(text), func(r rune) bool { return r == ',' || unicode.IsSpace(r) }) {
			names = append(names, PortName(name))
		}
	}
	return names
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

package locks

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Resource names an exclusive thing. Names are lower-case.
type Resource string

// The resources that stand for "some device, but which is not known".
const (
	ADBDefault      Resource = "android:adb-default"
	FastbootDefault Resource = "android:fastboot-default"
	AVDDefault      Resource = "android:avd-default"
)

const (
	serialPrefix = "android:serial:"
	avdPrefix    = "android:avd:"

	// A lease spells each of its resources as a file name, in base 32.
	maxResourceBytes = 140
)

// ParseResource checks and normalises a name.
func ParseResource(name string) (Resource, error) {
	name = strings.ToLower(strings.TrimSpace(name))
	switch {
	case name == "":
		return "", fmt.Errorf("a resource needs a name")
	case len(name) > maxResourceBytes:
		return "", fmt.Errorf("a resource's name may have at most %d bytes, not %d", maxResourceBytes, len(name))
	case !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl):
		return "", fmt.Errorf("the resource name %q is not plain text", name)
	}
	return Resource(name), nil
}

// ParseResources is ParseResource for a set: sorted, with no repeats, never nil.
func ParseResources(names []string) ([]Resource, error) {
	set := make([]Resource, len(names))
	for i, name := range names {
		var err error
		if set[i], err = ParseResource(name); err != nil {
			return nil, err
		}
	}
	slices.Sort(set)
	return slices.Compact(set), nil
}

// Serial is the resource of the Android device with that serial number.
func Serial(serial string) (Resource, error) { return ParseResource(serialPrefix + serial) }

// AVD is the resource of the Android virtual device with that name.
func AVD(name string) (Resource, error) { return ParseResource(avdPrefix + name) }

// Serial is the serial number that r stands for, if it does for one.
func (r Resource) Serial() (string, bool) { return strings.CutPrefix(string(r), serialPrefix) }

// NamesDevice reports whether r is one device or one AVD.
func (r Resource) NamesDevice() bool {
	return strings.HasPrefix(string(r), serialPrefix) || strings.HasPrefix(string(r), avdPrefix)
}

// Conflicts reports whether r and other may be the same thing.
func (r Resource) Conflicts(other Resource) bool {
	return r == other || r.covers(other) || other.covers(r)
}

func (r Resource) covers(other Resource) bool {
	switch r {
	case ADBDefault, FastbootDefault:
		// One phone answers to adb, and after a reboot to fastboot.
		return other == ADBDefault || other == FastbootDefault || strings.HasPrefix(string(other), serialPrefix)
	case AVDDefault:
		return strings.HasPrefix(string(other), avdPrefix)
	}
	return false
}

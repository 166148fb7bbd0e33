package locks

import (
	"strings"
	"testing"

	"multichat/engine/lease"
	"multichat/engine/resource"
	"multichat/test/parts"
	"multichat/tui/kit"
	"multichat/tui/pane"
)

func TestMain(m *testing.M) { parts.Main(m) }

func TestAnyInputInLocks(t *testing.T) {
	parts.Exercise(t, "i", func(c *pane.Context, rows int) kit.Part {
		p := New(c)
		for i := range rows {
			words := strings.Repeat(parts.Awkward, i%5)
			p.locks.Value = append(p.locks.Value, resource.Lock{Queue: []resource.Party{{Name: words}}})
			p.devices.Value, p.devices.Loaded = append(p.devices.Value, resource.Device{Model: words}), true
		}
		return p
	})
}

func TestAnyInputInLeases(t *testing.T) {
	parts.Exercise(t, "xyn", func(c *pane.Context, rows int) kit.Part {
		p := NewLeases(c)
		for i := range rows {
			words := strings.Repeat(parts.Awkward, i%5)
			p.leases.Value = append(p.leases.Value, lease.Lease{Reason: words})
		}
		return p
	})
}

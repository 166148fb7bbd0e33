package cli

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"multichat/engine/ops"
	"multichat/engine/plain"
	"multichat/engine/resource"
)

func (a *app) locksCommand() *cobra.Command {
	var devices bool
	cmd := bind(a, "locks", "Show who holds which resource, and who waits", func(ctx context.Context, in ops.Nothing) error {
		if devices {
			return show(ctx, a, ops.ListDevices, in, a.printDevices)
		}
		return show(ctx, a, ops.ListLocks, in, a.printLocks)
	})
	cmd.Flags().BoolVar(&devices, "devices", false, "list the attached Android devices and their holders instead")
	return a.reports(cmd)
}

func (a *app) printLocks(list []resource.Lock) {
	if len(list) == 0 {
		a.say("No resource is held.")
		return
	}
	rows := [][]string{{"RESOURCE", "HOLDER", "STATE", "SINCE", "QUEUE", "COMMAND"}}
	for _, lock := range list {
		var names []string
		for _, waiter := range lock.Queue {
			names = append(names, waiter.Name)
		}
		queue := cmp.Or(strings.Join(names, ", "), "-")
		if len(lock.Holders) == 0 {
			rows = append(rows, []string{string(lock.Resource), "-", "WANTED", "-", queue, ""})
		}
		for _, holder := range lock.Holders {
			since := "-"
			if !holder.Since.IsZero() {
				since = plain.Duration(time.Since(holder.Since))
			}
			rows = append(rows, []string{string(lock.Resource), holder.Name, string(holder.State), since, queue, holder.Command})
			queue = ""
		}
	}
	a.table(rows)
}

func (a *app) printDevices(devices []resource.Device) {
	if len(devices) == 0 {
		a.say("No device is attached, or adb is not on the PATH.")
		return
	}
	rows := [][]string{{"SERIAL", "STATE", "MODEL", "HOLDER", "ALSO"}}
	for _, device := range devices {
		rows = append(rows, []string{device.Serial, device.State, cmp.Or(device.Model, "-"), cmp.Or(device.Holder, "-"), cmp.Or(plain.Join(device.SameAs), "-")})
	}
	a.table(rows)
}

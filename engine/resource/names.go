package resource

import (
	"context"
	"errors"
	"os"
	"slices"
	"sync"
	"time"

	"multichat/engine/adb"
	"multichat/engine/state"
	"multichat/locks"
)

const (
	// identityLife spares a device a question for each command. Its transport's number
	// tells of a new connection sooner, unless the server has started again.
	identityLife = time.Minute
	// silenceLife keeps a device that hangs from holding up each step of one command.
	silenceLife  = 5 * time.Second
	identityWait = 3 * time.Second
)

// An identity is what a device last said that it is.
type identity struct {
	adb.Identity
	Device adb.Device `json:"device"`
	Until  time.Time  `json:"until"`
}

// aliases lists, for each attached device, all the resources that stand for it.
type aliases [][]locks.Resource

// of is r, and every other name of the devices that have that one.
func (a aliases) of(r locks.Resource) []locks.Resource {
	names := []locks.Resource{r}
	if serial, ok := r.Serial(); ok {
		names = append(names, namesOf(serial, adb.Identity{})...)
	}
	for i := 0; i < len(names); i++ {
		for _, device := range a {
			if slices.Contains(device, names[i]) {
				names = append(names, slices.DeleteFunc(slices.Clone(device), func(name locks.Resource) bool { return slices.Contains(names, name) })...)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func namesOf(serial string, id adb.Identity) (names []locks.Resource) {
	for _, text := range []string{serial, adb.Advertised(serial), id.Serial} {
		if name, err := locks.Serial(text); err == nil && text != "" {
			names = append(names, name)
		}
	}
	if name, err := locks.AVD(id.AVD); err == nil && id.AVD != "" {
		names = append(names, name)
	}
	return names
}

// Names adds the other names of each device, so that one phone under two serials has one holder.
func (b *Broker) Names(ctx context.Context, resources []locks.Resource) []locks.Resource {
	return b.names(ctx, adb.ServerOf(os.Environ()), resources)
}

func (b *Broker) names(ctx context.Context, server adb.Server, resources []locks.Resource) []locks.Resource {
	all := append([]locks.Resource{}, resources...)
	known := sync.OnceValue(func() aliases { return b.aliases(ctx, server) })
	for _, r := range resources {
		if r.NamesDevice() {
			all = append(all, known().of(r)...)
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// aliases asks those of the server's devices whose serial does not say what they are. It starts no server.
func (b *Broker) aliases(ctx context.Context, server adb.Server) (found aliases) {
	ctx, cancel := context.WithTimeout(ctx, identityWait)
	defer cancel()
	devices, _ := server.Devices(ctx)
	devices = slices.DeleteFunc(devices, func(d adb.Device) bool { return !adb.MayBeAlias(d.Serial) })
	if len(devices) == 0 {
		return nil
	}
	path := b.sessions.Home.ClaimPath("devices.json")
	var before []identity
	_ = state.Read(path, &before) // without it each is asked
	now := make([]identity, len(devices))
	var asking sync.WaitGroup
	for i, device := range devices {
		if j := slices.IndexFunc(before, func(id identity) bool { return id.Device.Serial == device.Serial }); j >= 0 {
			now[i] = before[j] // the best that is known of one that is rebooting, or does not answer
		}
		left := time.Until(now[i].Until)
		if device.State == adb.Usable && (now[i].Device != device || left < 0 || left > identityLife) {
			asking.Go(func() {
				life := silenceLife
				if id, err := server.Identify(ctx, device.Serial); err == nil {
					now[i].Identity, life = id, identityLife
				}
				now[i].Device, now[i].Until = device, time.Now().Add(life)
			})
		}
	}
	if asking.Wait(); !slices.Equal(now, before) && !errors.Is(ctx.Err(), context.Canceled) {
		_ = state.Publish(path, now)
	}
	for i, device := range devices {
		found = append(found, namesOf(device.Serial, now[i].Identity))
	}
	return found
}

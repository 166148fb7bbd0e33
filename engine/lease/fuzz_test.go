package lease

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"multichat/engine/session"
	"multichat/engine/state"
	"multichat/locks"
)

// Whatever becomes of its record, a lease protects its session and its resource.
func FuzzDamagedLease(f *testing.F) {
	const id, owner = "lease-0123456789ab", "session-0123456789ab"
	f.Add("android:serial:192.168.0.2:5555", []byte(""))
	f.Add(" Ünï/../CON ", []byte(`{"id":"`+id+`","session":"session-ffffffffffff","resources":["other"],"heartbeatAt":"2020-01-01T00:00:00Z","ttlSeconds":1}`))
	f.Fuzz(func(t *testing.T, name string, damage []byte) {
		resource, err := locks.ParseResource(name)
		if err != nil {
			return
		}
		if again, err := locks.ParseResource(string(resource)); again != resource {
			t.Fatalf("%q is read again as %q, %v", resource, again, err)
		}
		store := NewStore(session.NewStore(state.Home{State: t.TempDir(), Claims: t.TempDir()}, nil))
		if err := store.create(Record{ID: id, Session: owner, Resources: []locks.Resource{resource}}); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(store.path(id), recordName), damage, 0o600); err != nil {
			t.Fatal(err)
		}
		if leases, err := store.Of(owner); err != nil || len(leases) != 1 || !slices.Contains(leases[0].Resources, resource) {
			t.Fatalf("got %+v, %v", leases, err)
		}
	})
}

package room

import (
	"os"
	"testing"
	"testing/synctest"
	"time"
)

func TestAProcessWithoutTheKeyLeavesAFreshPromptToItsSender(t *testing.T) {
	t.Setenv("FAKE_KEY", "")
	synctest.Test(t, func(t *testing.T) {
		b, starts := newBench(t, 1), 0
		ok(t, os.WriteFile(b.settings.Path(), []byte(`{"backends": [{"name": "fake", "url": "http://127.0.0.1:1/v1", "keyEnv": "FAKE_KEY"}]}`), 0o600))
		another := func() *Store {
			return NewStore(b.home, b.settings, func(ID) error { starts++; return nil })
		}
		b.start = func(ID) error { return nil } // a runner that is slow to come
		_, err := b.Send(b.ctx, "r", "1", "go")
		ok(t, err)

		another().Revive()
		equal(t, starts, 0)
		t.Setenv("FAKE_KEY", "key")
		another().Revive()
		equal(t, starts, 1)
		t.Setenv("FAKE_KEY", "")
		time.Sleep(startGrace + time.Second) // on the test's own clock
		another().Revive()
		equal(t, starts, 2)
	})
}

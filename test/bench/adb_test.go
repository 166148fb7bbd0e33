//go:build linux

package bench

import (
	"crypto/rand"
	"fmt"
	"os/exec"
	"testing"

	"multichat/test/rig"
	"multichat/test/rig/android"
)

// BenchmarkPush runs one script, which calls the real adb by its full path, in a session and outside.
func BenchmarkPush(b *testing.B) {
	adb := android.New(rig.New(b))
	session := dial(b, adb.World, adb.Repo("shop"))
	for _, c := range []struct {
		what            string
		megabytes, rate int
	}{
		{"at USB 2's 40 MB/s", 1, 40e6},
		{"at USB 2's 40 MB/s", 16, 40e6},
		{"at USB 3's 200 MB/s", 128, 200e6},
		{"with no limit", 256, 0},
	} {
		phone, data := &android.Phone{Rate: c.rate}, make([]byte, c.megabytes*1e6)
		_, _ = rand.Read(data)
		script := adb.Script("push", fmt.Sprint("exec ", adb.Path, " -s ", adb.Connect(phone), " push ", adb.Write("file", string(data)), " /data/file >/dev/null"))
		const rounds = 21
		took := medians(rounds, running(b, func() *exec.Cmd { return adb.Program(script) }), timed(func() { session.send(script) }))
		rig.Equal(b, "pushes", len(phone.Log()), 2*(rounds+1))
		compare(b, fmt.Sprintf("`adb push` of %d MB through a session, %s", c.megabytes, c.what), took[1], "the same outside", took[0], 1.2)
	}
}

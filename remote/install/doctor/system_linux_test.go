package doctor

import (
	"testing"
	"testing/fstest"
)

func TestWhetherALogoutKills(t *testing.T) {
	const login, kills = "0::/user.slice/user-1000.slice/session-3.scope\n", "[Login]\nKillUserProcesses = yes\n"
	for _, c := range []struct {
		name, group, main, dropIn string
		want                      bool
	}{
		{"set", login, kills, "", true},
		{"set by a drop-in", login, "KillUserProcesses=no", kills, true},
		{"unset by a drop-in", login, kills, "KillUserProcesses=no", false},
		{"a comment", login, "#KillUserProcesses=yes", "", false},
		{"spared", login, kills + "KillExcludeUsers=bob ann", "", false},
		{"only others", login, kills + "KillOnlyUsers=bob", "", false},
		{"only this user", login, "KillOnlyUsers=ann", "", true},
		{"outside a login", "0::/user.slice/user-1000.slice/user@1000.service/app.slice/run-1.scope\n", kills, "", false},
	} {
		if got := logoutKills(fstest.MapFS{
			"proc/self/cgroup": {Data: []byte(c.group)}, "etc/systemd/logind.conf": {Data: []byte(c.main)},
			"usr/lib/systemd/logind.conf.d/10-site.conf": {Data: []byte(c.dropIn)},
		}, "ann"); got != c.want {
			t.Errorf("%s: got %v", c.name, got)
		}
	}
}

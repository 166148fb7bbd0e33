package doctor

import (
	"cmp"
	"io/fs"
	"maps"
	"os"
	"os/user"
	"path"
	"regexp"
	"slices"
	"strings"
)

func describeOS() Words {
	release, _ := os.ReadFile("/etc/os-release")
	kernel, _ := os.ReadFile("/proc/sys/kernel/osrelease")
	id, _ := assigned(release, "ID")
	version, _ := assigned(release, "VERSION_ID")
	words := say("Linux %v", versionIn(string(kernel)))
	if name := oneOf(id, "debian", "ubuntu", "linuxmint", "pop", "fedora", "rhel", "centos", "rocky", "almalinux", "amzn", "arch", "manjaro", "alpine", "nixos"); name != "" {
		words = say("%v, %v %v", words, name, cmp.Or(versionIn(version), "rolling"))
	}
	if strings.Contains(strings.ToLower(string(kernel)), "microsoft") {
		return say("%v, under WSL", words)
	}
	return words
}

// assigned is the last value that a line NAME=VALUE gives.
func assigned(file []byte, name string) (value string, found bool) {
	for _, line := range regexp.MustCompile(`(?m)^[ \t]*`+name+`[ \t]*=(.*)$`).FindAllSubmatch(file, -1) {
		value, found = strings.Trim(string(line[1]), " \t\"'"), true
	}
	return value, found
}

// loginTrials says nothing where it cannot be told, since systemd's default is set as it is built.
func loginTrials() []trial {
	if me, err := user.Current(); err != nil || !logoutKills(os.DirFS("/"), me.Username) {
		return nil
	}
	return []trial{{say("Detaching"), func(b *bench) {
		b.note(say("systemd is set to end all of this login's processes when it ends"),
			"Detached sessions will end with it. Run loginctl enable-linger once, and start them under systemd-run --user --scope.")
	}}}
}

// logoutKills reads logind's settings, if this process belongs to a login.
func logoutKills(root fs.FS, name string) bool {
	if group, _ := fs.ReadFile(root, "proc/self/cgroup"); !regexp.MustCompile(`/session-\w+\.scope`).Match(group) {
		return false
	}
	var settings []byte
	dropIns := map[string]string{}
	for _, dir := range []string{"usr/lib", "usr/local/lib", "run", "etc"} { // a later one hides an earlier
		if main, err := fs.ReadFile(root, dir+"/systemd/logind.conf"); err == nil {
			settings = main
		}
		files, _ := fs.Glob(root, dir+"/systemd/logind.conf.d/*.conf")
		for _, file := range files {
			dropIns[path.Base(file)] = file
		}
	}
	for _, base := range slices.Sorted(maps.Keys(dropIns)) {
		more, _ := fs.ReadFile(root, dropIns[base])
		settings = slices.Concat(settings, []byte("\n"), more)
	}
	kills, _ := assigned(settings, "KillUserProcesses")
	only, _ := assigned(settings, "KillOnlyUsers")
	spared, given := assigned(settings, "KillExcludeUsers")
	switch {
	case slices.Contains(strings.Fields(spared), name) || !given && name == "root":
		return false
	case only != "":
		return slices.Contains(strings.Fields(only), name)
	}
	return oneOf(kills, "yes", "true", "on", "1") != ""
}

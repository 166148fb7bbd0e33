package doctor

import "golang.org/x/sys/unix"

func describeOS() Words {
	version, _ := unix.Sysctl("kern.osproductversion")
	kernel, _ := unix.Sysctl("kern.osrelease")
	return say("macOS %v, kernel %v", versionIn(version), versionIn(kernel))
}

// A logout of SSH or the end of a terminal takes no detached process with it here.
func loginTrials() []trial { return nil }

//go:build linux

// Package agents drives the real terminal agents through the built binary,
// against a mock model, where they can reach nothing else.
package agents

import (
	"errors"
	"os"
	"os/exec"
	"runtime"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"multichat/test/rig"
)

const namespaceVariable = "MULTICHAT_TEST_OWN_NETWORK"

// TestMain runs the tests again in a network namespace that has only loopback, if the system allows one.
func TestMain(m *testing.M) {
	if os.Getenv(namespaceVariable) == "" {
		runtime.LockOSThread() // Pdeathsig follows the thread
		again := exec.Command("/proc/self/exe", os.Args[1:]...)
		again.Env, again.Stdout, again.Stderr = append(os.Environ(), namespaceVariable+"=1"), os.Stdout, os.Stderr
		again.SysProcAttr = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWNET, Pdeathsig: syscall.SIGKILL}
		if os.Getuid() != 0 {
			again.SysProcAttr.Cloneflags |= syscall.CLONE_NEWUSER
			again.SysProcAttr.UidMappings = []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}}
			again.SysProcAttr.GidMappings = []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}}
		}
		err := again.Run()
		if _, ran := errors.AsType[*exec.ExitError](err); ran || err == nil {
			os.Exit(again.ProcessState.ExitCode())
		}
	} else if err := raiseLoopback(); err != nil {
		panic(err)
	}
	rig.Main(m)
}

func raiseLoopback() error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0)
	if err != nil {
		return err
	}
	defer unix.Close(socket)
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP)
	return unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request)
}

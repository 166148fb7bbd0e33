package proc

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

var (
	kernel32        = windows.NewLazySystemDLL("kernel32.dll")
	ntResumeProcess = windows.NewLazySystemDLL("ntdll.dll").NewProc("NtResumeProcess")
)

// launch starts cmd paused, so that it is in its job before it can start anything.
func (g *Group) launch(cmd *exec.Cmd, isolated bool) error {
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	cmd.SysProcAttr.CreationFlags |= windows.CREATE_SUSPENDED
	g.LeaderMark = strings.TrimSuffix(g.Mark, "=1") + "_LEADER=" + rand.Text()
	cmd.Env = append(cmd.Env, g.LeaderMark)
	start := cmd.Start
	if isolated {
		cmd.SysProcAttr.CreationFlags |= windows.CREATE_NO_WINDOW
		start = func() error { return WithCtrlC(cmd.Start) }
	}
	if err := start(); err != nil {
		return err
	}
	g.lead(cmd.Process.Pid, cmd.Dir, false)
	err := g.enclose()
	if err == nil {
		err = resume(cmd.Process.Pid)
	}
	if err != nil {
		return errors.Join(fmt.Errorf("putting %s in a job: %w", cmd.Path, err), cmd.Process.Kill(), cmd.Wait())
	}
	return nil
}

// AdoptPaused is Adopt for a child that was started paused, which it then lets run.
func (g *Group) AdoptPaused(pid int, dir string) error {
	if err := g.Adopt(pid, dir); err != nil {
		return err
	}
	return resume(pid)
}

// enclose puts the leader in a job named after it. The job does not kill its
// members when it closes, since shared daemons may be among them. Its name
// lasts only while a handle does, so the leader gets one to pass down.
func (g *Group) enclose() error {
	const access = windows.PROCESS_SET_QUOTA | windows.PROCESS_TERMINATE | windows.PROCESS_DUP_HANDLE
	leader, err := windows.OpenProcess(access, false, uint32(g.Leader.PID))
	if err != nil {
		return err
	}
	defer closeHandle(leader)
	job, err := windows.CreateJobObject(forUser(), g.Leader.objectName("job")) // open for as long as we live
	if err != nil {
		return err
	}
	if err := limitJob(job, windows.JOB_OBJECT_LIMIT_BREAKAWAY_OK); err != nil {
		return err
	}
	if err := windows.AssignProcessToJobObject(job, leader); err != nil {
		return err
	}
	var passed windows.Handle
	err = windows.DuplicateHandle(windows.CurrentProcess(), job, leader, &passed, jobQuery, true, 0)
	g.JobHandle = uint32(passed)
	return err
}

func limitJob(job windows.Handle, flags uint32) error {
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = flags
	_, err := windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	return err
}

const jobQuery = 0x0004 // JOB_OBJECT_QUERY

func resume(pid int) error {
	handle, err := windows.OpenProcess(windows.PROCESS_SUSPEND_RESUME, false, uint32(pid))
	if err != nil {
		return err
	}
	defer closeHandle(handle)
	if status, _, _ := ntResumeProcess.Call(uintptr(handle)); status != 0 {
		return windows.NTStatus(status)
	}
	return nil
}

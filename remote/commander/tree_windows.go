package commander

import (
	"slices"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"

	"multichat/engine/proc"
	"multichat/engine/session"
)

// dieTogether puts this process, and so all that it starts, in a job whose only
// handle it holds: however it ends, Windows kills the rest. Chores and leased
// executors break away, as they do from a session.
func dieTogether() error {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return err
	}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | windows.JOB_OBJECT_LIMIT_BREAKAWAY_OK
	if _, err := windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits))); err != nil {
		return err
	}
	return windows.AssignProcessToJobObject(job, windows.CurrentProcess())
}

// sessionsWait bounds the wait for an owner that is stuck.
const sessionsWait = time.Minute

// stopTree asks the sessions to end and kills the rest. It waits for them, since
// their programs would die with the guard's job.
func stopTree(tree Tree, _ time.Duration) error {
	members, _ := proc.Except(tree.members, session.IsSessions)() // Stop reports it
	asked := slices.DeleteFunc(members, func(p proc.Process) bool {
		if p.AskToStop() == nil {
			return false
		}
		if !p.HostsConsole() { // that would cut a session's grace short
			_ = p.Kill() // Stop names a survivor
		}
		return true
	})
	for end := time.Now().Add(sessionsWait); time.Now().Before(end) && slices.ContainsFunc(asked, proc.Process.Alive); {
		time.Sleep(25 * time.Millisecond)
	}
	return proc.Stop(tree.members, 0)
}

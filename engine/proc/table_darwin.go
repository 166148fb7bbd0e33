package proc

import (
	"time"

	"golang.org/x/sys/unix"
)

func list() ([]Process, error) {
	infos, err := unix.SysctlKinfoProcSlice("kern.proc.all")
	var all []Process
	for i := range infos {
		if p, ok := fromInfo(&infos[i]); ok {
			all = append(all, p)
		}
	}
	return all, err
}

func lookup(pid int) (Process, bool) {
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return Process{}, false
	}
	return fromInfo(info)
}

func fromInfo(info *unix.KinfoProc) (Process, bool) {
	const zombie, execed = 5, 0x4000 // SZOMB and P_EXEC in sys/proc.h
	pid := int(info.Proc.P_pid)
	session, err := unix.Getsid(pid)
	return Process{
		Identity:  Identity{PID: pid, Start: info.Proc.P_starttime.Nano()},
		Name:      unix.ByteSliceToString(info.Proc.P_comm[:]),
		parent:    int(info.Eproc.Ppid),
		osSession: session,
		standing: standing{
			onTerminal: info.Eproc.Tdev != -1, foreground: info.Eproc.Pgid == info.Eproc.Tpgid, forked: info.Proc.P_flag&execed == 0,
		},
	}, err == nil && pid != 0 && info.Proc.P_stat != zombie
}

// Now is the present moment.
func Now() Moment { return Moment{time: time.Now().UnixNano()} }

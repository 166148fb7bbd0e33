package proc

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

const consolesVariable = "MULTICHAT_ASK_CONSOLES"

var (
	attachConsole         = kernel32.NewProc("AttachConsole")
	freeConsole           = kernel32.NewProc("FreeConsole")
	getConsoleProcessList = kernel32.NewProc("GetConsoleProcessList")
	setConsoleCtrlHandler = kernel32.NewProc("SetConsoleCtrlHandler")
	postMessage           = windows.NewLazySystemDLL("user32.dll").NewProc("PostMessageW")
)

// request asks processes to end: by Ctrl-C on their console, or by closing their
// windows. It returns those that cannot be asked.
func request(processes []Process, how signal, bystanders Finder) (deaf []Process) {
	// A shell lives through Ctrl-C, and would go on to its next command or ask whether to.
	// And multichat lease run would pass it on to a program that is to outlive it.
	var programs []Process
	for _, p := range processes {
		if p.isWindowsShell() || p.isMultiChat() {
			_ = p.send(how)
		} else {
			p.enableCtrlC()
			programs = append(programs, p)
		}
	}
	if len(programs) == 0 {
		return nil
	}
	order := consoleOrder{Targets: pidsOf(programs), MayHear: pidsOf(processes)}
	if bystanders != nil {
		others, _ := bystanders()
		order.MayHear = append(order.MayHear, pidsOf(others)...)
	}
	reached := order.send()
	programs = slices.DeleteFunc(programs, func(p Process) bool { return slices.Contains(reached, uint32(p.PID)) })
	// One that is ending by itself has left its console already.
	for began := time.Now(); slices.ContainsFunc(programs, Process.Alive) && time.Since(began) < exitMargin; {
		rest(began)
	}
	if programs = slices.DeleteFunc(programs, func(p Process) bool { return !p.Alive() }); len(programs) == 0 {
		return nil
	}
	reached = closeWindows(pidsOf(programs))
	for _, p := range programs {
		if slices.Contains(reached, uint32(p.PID)) {
			continue
		}
		// A browser's helpers end with the one that has the window.
		if !slices.Contains(reached, uint32(p.parent)) {
			deaf = append(deaf, p)
		} else {
			reached = append(reached, uint32(p.PID))
		}
	}
	return deaf
}

func (p Process) isMultiChat() bool {
	own, _ := os.Executable()
	return strings.EqualFold(p.Name, "multichat.exe") || strings.EqualFold(p.Name, filepath.Base(own))
}

func pidsOf(processes []Process) (pids []uint32) {
	for _, p := range processes {
		pids = append(pids, uint32(p.PID))
	}
	return pids
}

// A consoleOrder is carried out by another process, since only one that has
// left its own console can attach to another.
type consoleOrder struct{ Targets, MayHear []uint32 }

func (o consoleOrder) send() (reached []uint32) {
	text, _ := json.Marshal(o)
	cmd := Again()
	cmd.Env = append(os.Environ(), consolesVariable+"="+string(text))
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.DETACHED_PROCESS}
	answer, _ := cmd.Output() // with none, nobody was reached
	_ = json.Unmarshal(answer, &reached)
	return reached
}

// askConsoles is that process. It leaves alone a console that anyone else is on,
// such as the user's own.
func askConsoles() {
	var order consoleOrder
	if json.Unmarshal([]byte(os.Getenv(consolesVariable)), &order) != nil {
		return
	}
	var reached []uint32
	for _, target := range order.Targets {
		if slices.Contains(reached, target) {
			continue
		}
		if attached, _, _ := attachConsole.Call(uintptr(target)); attached == 0 {
			continue
		}
		_, _, _ = setConsoleCtrlHandler.Call(0, 1) // this process ignores Ctrl-C
		isStranger := func(pid uint32) bool { return int(pid) != os.Getpid() && !slices.Contains(order.MayHear, pid) }
		pids := onConsole()
		if slices.ContainsFunc(pids, isStranger) { // it may only be looking in, as this process is
			time.Sleep(50 * time.Millisecond)
			pids = onConsole()
		}
		if len(pids) > 0 && !slices.ContainsFunc(pids, isStranger) && windows.GenerateConsoleCtrlEvent(windows.CTRL_C_EVENT, 0) == nil {
			reached = append(reached, pids...)
			time.Sleep(10 * time.Millisecond) // the console passes it on in its own time
		}
		_, _, _ = freeConsole.Call()
	}
	_ = json.NewEncoder(os.Stdout).Encode(reached)
	os.Exit(0)
}

func onConsole() []uint32 {
	pids := make([]uint32, 1024)
	count, _, _ := getConsoleProcessList.Call(uintptr(unsafe.Pointer(&pids[0])), uintptr(len(pids)))
	return pids[:min(int(count), len(pids))]
}

// A process has room for only so many callbacks, so there is one.
var collectWindow = sync.OnceValue(func() uintptr {
	return windows.NewCallback(func(window windows.HWND, all *[]windows.HWND) uintptr {
		*all = append(*all, window)
		return 1
	})
})

// closeWindows does what a click on each one's close button does.
func closeWindows(targets []uint32) (reached []uint32) {
	const wmClose = 0x0010
	var all []windows.HWND
	_ = windows.EnumWindows(collectWindow(), unsafe.Pointer(&all)) // an SSH login has no desktop
	for _, window := range all {
		var pid uint32
		_, _ = windows.GetWindowThreadProcessId(window, &pid)
		if !slices.Contains(targets, pid) || !windows.IsWindowVisible(window) || isConsoleWindow(window) {
			continue
		}
		if posted, _, _ := postMessage.Call(uintptr(window), wmClose, 0, 0); posted != 0 {
			reached = append(reached, pid)
		}
	}
	return reached
}

// A console's window counts as its first program's, and closing it ends all the others.
func isConsoleWindow(window windows.HWND) bool {
	var class [64]uint16
	_, _ = windows.GetClassName(window, &class[0], int32(len(class)))
	return slices.Contains([]string{"ConsoleWindowClass", "PseudoConsoleWindow"}, windows.UTF16ToString(class[:]))
}

// upholdsTerminal reports whether p's end would end other programs.
func (p Process) upholdsTerminal() bool { return p.HostsConsole() }

// Shells are ended at once instead.
func pauseShells([]Process) {}

// Foreground finds a hosted program for a Stopper, with all that it has started,
// since a console has no background.
func Foreground(groups []Group) Finder {
	return func() ([]Process, error) { return Members(groups) }
}

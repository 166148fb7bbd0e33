//go:build unix

package terminal

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"syscall"

	"multichat/engine/proc"
)

// A keeper is a small process that leads a program's terminal in its place. When
// a terminal's leader ends, or the terminal is closed, the system sends SIGHUP to
// the programs on it, which would end a server before it has saved.
type keeper struct {
	orders  *os.File // its closing tells of the host's death
	reports *json.Decoder
	cmd     *exec.Cmd
}

// The keeper's descriptors, after the terminal's three.
const (
	ordersFD = 3 + iota
	reportsFD
	masterFD
)

// A keeperOrder is how to start the session's successor.
type keeperOrder struct {
	Args, Env []string
	Dir       string
}

// A keeperReport tells first of the program's start, and then of its end.
type keeperReport struct {
	Failure  string
	ExitCode int
}

// startKeeper returns once the program runs.
func startKeeper(program, successor *exec.Cmd, master, slave *os.File) (*keeper, error) {
	ordersIn, orders, ordersErr := os.Pipe()
	reports, reportsOut, reportsErr := os.Pipe()
	cmd := proc.Again()
	cmd.Args = append([]string{proc.KeeperName, program.Path}, program.Args...)
	cmd.Dir, cmd.Env = program.Dir, program.Env
	cmd.Stdin, cmd.Stdout, cmd.Stderr = slave, slave, slave
	cmd.ExtraFiles = []*os.File{ordersIn, reportsOut, master}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	err := errors.Join(ordersErr, reportsErr)
	if err == nil {
		err = cmd.Start()
	}
	_, _ = ordersIn.Close(), reportsOut.Close()
	k := &keeper{orders: orders, reports: json.NewDecoder(reports), cmd: cmd}
	var started keeperReport
	if err == nil {
		err = errors.Join(json.NewEncoder(orders).Encode(keeperOrder{successor.Args[1:], successor.Env, successor.Dir}), k.reports.Decode(&started))
	}
	if started.Failure != "" {
		err = errors.New(started.Failure)
	}
	if err != nil {
		_, _ = orders.Close(), reports.Close()
	}
	return k, err
}

// wait returns the program's exit code, or the keeper's if that was killed first.
func (k *keeper) wait() int {
	var ended keeperReport
	if k.reports.Decode(&ended) == nil {
		return ended.ExitCode
	}
	_ = k.cmd.Wait() // the exit code says it all
	return proc.ExitCode(k.cmd.ProcessState)
}

// Keep must run early in main. In a keeper it does that job, and exits.
func Keep() {
	if os.Args[0] != proc.KeeperName || len(os.Args) < 3 {
		return
	}
	// It shares the program's process group, and so all that is sent to that.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM, syscall.SIGPIPE, syscall.SIGABRT)
	hungUp := make(chan os.Signal, 1)
	signal.Notify(hungUp, syscall.SIGHUP)
	inherited := func(fd int) *os.File {
		syscall.CloseOnExec(fd)
		return os.NewFile(uintptr(fd), "")
	}
	orders, reports := inherited(ordersFD), json.NewEncoder(inherited(reportsFD))
	syscall.CloseOnExec(masterFD)
	var order keeperOrder
	program := &exec.Cmd{Path: os.Args[1], Args: os.Args[2:], Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr}
	err := json.NewDecoder(orders).Decode(&order)
	if err == nil {
		err = program.Start()
	}
	if err != nil {
		_ = reports.Encode(keeperReport{Failure: err.Error()})
		os.Exit(1)
	}
	// So that the output ends with the programs', and the folder can be removed.
	_, _, _, _ = os.Stdin.Close(), os.Stdout.Close(), os.Stderr.Close(), os.Chdir("/")
	_ = reports.Encode(keeperReport{}) // a dead host is noticed by its orders
	go func() {
		_, _ = io.Copy(io.Discard, orders)
		// Not made a file sooner, or Go's poller would wake this process for all output.
		go io.Copy(io.Discard, inherited(masterFD)) //nolint:errcheck // it fails once the programs have gone
		order.awaitSuccessor()
		os.Exit(0)
	}()
	_ = program.Wait() // the exit code says it all
	_ = reports.Encode(keeperReport{ExitCode: proc.ExitCode(program.ProcessState)})
	<-hungUp
	os.Exit(0)
}

// awaitSuccessor has the session ended, since nobody can reach its screen any more.
func (o keeperOrder) awaitSuccessor() {
	cmd := proc.Again(o.Args...)
	cmd.Dir, cmd.Env = o.Dir, o.Env
	_, _ = proc.Launch(context.Background(), cmd, nil, nil) // it reports nothing, so this returns with its end
}

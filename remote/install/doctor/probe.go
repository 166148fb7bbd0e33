package doctor

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"time"

	"golang.org/x/term"

	"multichat/engine/proc"
	"multichat/engine/state"
)

// ProbeProgram is the doctor's hidden subcommand that runs Probe. It is the native
// program of the self-test, since no other is on every machine.
const ProbeProgram = "probe"

// What a probe does. Each but the first is given a file to report in.
const (
	probePrint    = "print"    // print the sample
	probeRecord   = "record"   // write down the other arguments
	probeWait     = "wait"     // write down who it is, and run on
	probeFamily   = "family"   // the same, with a child that reports beside it
	probeTerminal = "terminal" // keep writing down what it sees of its terminal
)

const (
	// sample has letters of several code pages and of none, and one beyond 16 bits.
	sample = "café-жук-日本-✓-🙂"
	// doctorVariable says who the doctor is, so that no probe outlives one that is killed.
	doctorVariable = "MULTICHAT_DOCTOR"
	childSuffix    = "-child"
)

func probeArgs(args ...string) []string { return append([]string{"doctor", ProbeProgram}, args...) }

// probeLine runs a probe in any shell, if the arguments need no quotes.
func probeLine(args ...string) string { return "multichat " + strings.Join(probeArgs(args...), " ") }

// Probe does what args say.
func Probe(args []string) error {
	if len(args) == 1 && args[0] == probePrint {
		_, err := fmt.Println(sample)
		return err
	}
	var doctor proc.Identity
	if len(args) < 2 || json.Unmarshal([]byte(os.Getenv(doctorVariable)), &doctor) != nil {
		return flawed("only multichat doctor runs this")
	}
	switch file := args[1]; args[0] {
	case probeRecord:
		return state.Write(file, args[2:])
	case probeTerminal:
		return watchTerminal(file, doctor)
	case probeFamily:
		child := proc.Again(probeArgs(probeWait, file+childSuffix)...)
		if err := child.Start(); err != nil {
			return err
		}
	}
	err := state.Write(args[1], proc.Self())
	for err == nil && doctor.Alive() {
		time.Sleep(500 * time.Millisecond)
	}
	return err
}

// A sight is what a probe has seen of its terminal.
type sight struct {
	Terminal      bool
	Typed         string
	Columns, Rows int
}

const greeting = "probe-is-ready"

// watchTerminal answers a line with the same in upper case, and ends after the second.
func watchTerminal(file string, doctor proc.Identity) error {
	seen := sight{Terminal: term.IsTerminal(int(os.Stdin.Fd())) && term.IsTerminal(int(os.Stdout.Fd()))}
	lines := make(chan string)
	go func() { // it ends with the process
		for in := bufio.NewScanner(os.Stdin); in.Scan(); {
			lines <- in.Text()
		}
	}()
	fmt.Println(greeting)
	for told := (sight{Columns: -1}); doctor.Alive(); told = seen {
		select {
		case line := <-lines:
			if seen.Typed != "" {
				return nil
			}
			seen.Typed = line
			fmt.Println(strings.ToUpper(line))
		case <-time.After(50 * time.Millisecond):
		}
		if seen.Columns, seen.Rows, _ = term.GetSize(int(os.Stdout.Fd())); seen != told {
			if err := state.Write(file, seen); err != nil {
				return err
			}
		}
	}
	return nil
}

package cli

import (
	"bufio"
	"fmt"
	"io/fs"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"multichat/engine/fault"
	"multichat/engine/ops"
	"multichat/engine/plain"
	"multichat/engine/proc"
	"multichat/engine/room"
)

// firstByteWait is how long a pipe may stay silent. Many a program that starts
// others leaves them a pipe that it never writes to, and never closes.
const firstByteWait = 2 * time.Second

const pipedHelp = `What is piped in is attached, if its first byte comes within 2 seconds. With
--file - it is awaited however long it takes, and with --no-stdin never read.`

// takesPipe gives a command the flag that keeps it from standard input.
func (a *app) takesPipe(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().BoolVar(&a.noStdin, "no-stdin", false, `leave standard input unread, as a "while read" loop needs`)
	return cmd
}

// claimInput lets one part of a command have standard input.
func (a *app) claimInput() error {
	switch {
	case a.noStdin:
		return fault.Invalid("USAGE", "- is standard input, which --no-stdin forbids").Next("Leave one of them out.")
	case a.inputTaken:
		return fault.Invalid("USAGE", "- is given twice, and standard input can be read only once").Next("Put one of the texts in a file.")
	}
	a.inputTaken = true
	return nil
}

// isPiped reports whether standard input is a pipe or a file, and not a terminal or the null device.
func (a *app) isPiped() bool {
	info, err := a.in.Stat()
	return err == nil && info.Mode()&(fs.ModeDevice|fs.ModeCharDevice|fs.ModeDir) == 0 && !proc.IsTerminalPipe(a.in)
}

// attachPiped adds what is piped in to the attachments.
func (a *app) attachPiped(in *ops.Attaching) error {
	input := bufio.NewReader(a.in)
	in.Stdin = input
	for _, path := range in.Files {
		if path == "-" {
			if err := a.claimInput(); err != nil {
				return err
			}
		}
	}
	if a.noStdin || a.inputTaken || slices.Contains(in.Files, "/dev/stdin") || !a.isPiped() {
		return nil
	}
	if !proc.AwaitInput(a.in, firstByteWait) {
		a.note("Standard input is a pipe that stayed silent for %s, so nothing from it is attached. --file - waits for it, and --no-stdin never does.", firstByteWait)
	} else if _, err := input.Peek(1); err == nil {
		in.Files = append(in.Files, "-")
	} else if isTerminal(a.errOut) { // a script's empty pipe is nothing to remark on
		a.note("Standard input is empty, so nothing from it is attached.")
	}
	return nil
}

func (a *app) noteAttached(attachments []room.Attachment) {
	for _, attachment := range attachments {
		a.note("Attached %s.", attachment)
	}
}

// note is say, on standard error.
func (a *app) note(format string, args ...any) {
	fmt.Fprintln(a.errOut, plain.Text(fmt.Sprintf(format, args...)))
}

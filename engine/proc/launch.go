package proc

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/exec"

	"multichat/engine/fault"
)

// ErrNoReport is a launched process's end, as its starter hears of it.
var ErrNoReport = errors.New("the detached process ended without a report")

// A Link joins a starter to the process that it launched.
type Link struct {
	// Input stays open for as long as the starter lives, unless that closes it.
	// It is nil if the command had an input of its own.
	Input *os.File

	output  *os.File
	reports *json.Decoder
}

// A report is one line of JSON from a launched process.
type report struct {
	Value   any           `json:"value,omitempty"`
	Failure *fault.Packed `json:"failure,omitempty"`
}

// Launch is the one way to start a detached process and hear that it is up. It
// sends order, unless that is nil, and reads the first Report into up. If ctx ends
// first, the process sees its input close, and is still heard out.
func Launch(ctx context.Context, cmd *exec.Cmd, order, up any) (*Link, error) {
	link, err := detachLinked(cmd)
	if err != nil {
		return nil, err
	}
	if order != nil {
		_ = json.NewEncoder(link.Input).Encode(order) // one that is gone sends no report
	}
	defer context.AfterFunc(ctx, func() { _ = link.Input.Close() })()
	if err := link.Next(up); err != nil {
		link.Close()
		return nil, cmp.Or(ctx.Err(), err)
	}
	return link, nil
}

// Leave is Launch for a starter that wants only the first report.
func Leave(ctx context.Context, cmd *exec.Cmd, order, up any) error {
	link, err := Launch(ctx, cmd, order, up)
	if err == nil {
		link.Close()
	}
	return err
}

func detachLinked(cmd *exec.Cmd) (*Link, error) {
	output, theirOutput, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer theirOutput.Close()
	link := &Link{output: output, reports: json.NewDecoder(output)}
	if cmd.Stdout = theirOutput; cmd.Stdin == nil {
		var theirInput *os.File
		if theirInput, link.Input, err = os.Pipe(); err != nil {
			link.Close()
			return nil, err
		}
		defer theirInput.Close()
		cmd.Stdin = theirInput
	}
	if err := Detach(cmd); err != nil {
		link.Close()
		return nil, err
	}
	return link, nil
}

// Next reads a Report into value, which may be nil, or returns its failure.
func (l *Link) Next(value any) error {
	told := report{Value: value}
	if l.reports.Decode(&told) != nil {
		return ErrNoReport
	}
	return told.Failure.Err()
}

// Close leaves the process to itself.
func (l *Link) Close() { _, _ = l.Input.Close(), l.output.Close() }

// ReadOrder is for a launched process. It refuses an order that another build wrote differently.
func ReadOrder(in io.Reader, order any) error {
	decoder := json.NewDecoder(in)
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(order); err != nil {
		return fault.Failed("VERSION_MISMATCH", "MultiChat was updated while this program ran (%w)", err).Next("Start it again.")
	}
	return nil
}

// Report tells the starter of a launched process a value, or else a failure. The starter may be gone.
func Report(out io.Writer, value any, err error) {
	_ = json.NewEncoder(out).Encode(report{value, fault.Pack(err)})
}

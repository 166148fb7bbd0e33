package host

import (
	"context"
	"fmt"
	"os/exec"
	"time"

	"multichat/engine/plain"
	"multichat/engine/proc"
	"multichat/engine/resource"
)

// A JobRequest starts a job, or names one. With neither it asks for all of them.
type JobRequest struct {
	Start *Program      `json:"start,omitempty"`
	Job   *int          `json:"job,omitempty"`
	Stop  bool          `json:"stop,omitempty"`
	Wait  time.Duration `json:"wait,omitempty"` // for its end
}

// A JobAnswer has the job that was named, or all of them.
type JobAnswer struct {
	Jobs []Job `json:"jobs"`
	Last bool  `json:"last,omitempty"` // a borrowed slot is now being given back
}

func (h *Host) jobs(ctx context.Context, request JobRequest) (_ JobAnswer, err error) {
	var e *Entry
	switch {
	case request.Start != nil:
		e, err = h.startJob(*request.Start)
	case request.Job != nil:
		e, err = h.Jobs.Find(*request.Job)
	default:
		return JobAnswer{Jobs: h.Jobs.List()}, nil
	}
	if err != nil {
		return JobAnswer{}, err
	}
	if request.Stop {
		e.Stop()
	}
	select {
	case <-e.done:
	case <-time.After(request.Wait):
	case <-ctx.Done():
	}
	return JobAnswer{[]Job{e.Job()}, h.Jobs.checkIdle()}, nil
}

// startJob returns once the program runs, or waits for a resource.
func (h *Host) startJob(program Program) (*Entry, error) {
	cmd, err := h.command(program)
	if err != nil {
		return nil, err
	}
	e, err := h.Jobs.Open(program.String())
	if err != nil {
		return nil, err
	}
	ctx, err := e.Begin()
	if err != nil {
		e.Abandon()
		return nil, err
	}
	h.LogJob(e.Job(), "started")
	begun := make(chan error, 1)
	tell := func(err error) {
		select {
		case begun <- err:
		default:
		}
	}
	go func() {
		code, err := h.runJob(ctx, e, cmd, func() { tell(nil) })
		// The session's end stops the program before it ends ctx.
		e.End(code, ctx.Err() != nil || h.Context().Err() != nil, err, func(job Job) { h.LogJob(job, job.Status()) })
		tell(err)
	}()
	return e, <-begun
}

// LogJob notes in the session's log how a job goes.
func (h *Host) LogJob(job Job, what string) {
	fmt.Fprintln(h.Log(), plain.Line(fmt.Sprintf("multichat: job %d (%s) %s.", job.Number, job.Command, what)))
}

func (h *Host) runJob(ctx context.Context, e *Entry, cmd *exec.Cmd, begun func()) (int, error) {
	needs, err := h.Broker.Including(ctx, nil, cmd.Args, cmd.Env)
	if err != nil {
		return 0, err
	}
	output, err := proc.NewOutput(e.Out)
	if err != nil {
		return 0, err
	}
	defer output.Close()
	defer output.Flush()
	cmd.Stdout, cmd.Stderr, cmd.Env = output.File, output.File, append([]string{"PYTHONUNBUFFERED=1"}, cmd.Env...)
	var tracked proc.Group
	defer func() { h.ForgetIfEmpty(tracked) }()
	defer h.Relay.Sweep()
	return h.Broker.RunApart(ctx, resource.Request{
		Session: h.Record().ID, Resources: needs,
		Waiting: func(wait resource.Wait) {
			e.Set(JobWaiting, wait.String())
			begun()
		},
		Track: func(group proc.Group) error {
			tracked = group
			err := h.Track(group)
			if e.Set(JobRunning, ""); err == nil && group.Leader.PID != 0 {
				begun()
			}
			return err
		},
	}, cmd, func(find proc.Finder) {
		if killed, _ := h.Stop(find, nil); len(killed) > 0 {
			fmt.Fprintln(e.Out, "multichat:", plain.Line(killed.Report()))
		}
	})
}

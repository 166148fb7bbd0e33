package ops

import (
	"cmp"
	"context"
	"os"
	"strings"

	"multichat/engine"
	"multichat/engine/config"
	"multichat/engine/fault"
	"multichat/engine/host"
	"multichat/engine/plain"
	"multichat/engine/proc"
	"multichat/engine/session"
)

// ExecRequest is a program to run beside whatever a session runs.
type ExecRequest struct {
	InSession
	Program []string `json:"program" jsonschema:"The program and its arguments, as separate words. For a command line, run a shell: [\"sh\", \"-c\", \"…\"]."`
	Detach  bool     `json:"detach,omitempty" help:"make it a job with a log, and return" jsonschema:"Return at once, as for a server. It ends with the session."`
	Timeout Seconds  `json:"timeoutSeconds,omitempty" flag:"-"`
}

// Exec runs it on the caller's own streams, and returns its exit code. With no program it opens a shell.
func (h *Home) Exec(ctx context.Context, in ExecRequest, streams Streams) (int, error) {
	id, err := h.e.Sessions.Identify(in.Session)
	if err != nil {
		return 0, err
	}
	return h.e.Exec(ctx, id, in.Program, streams)
}

// JobReport is a job, with the end of its log.
type JobReport struct {
	host.Job
	Output string `json:"output" jsonschema:"Standard output and error: the last 32 KiB. The log has the rest."`
}

func (r JobReport) String() string {
	return strings.TrimLeft(strings.TrimRight(plain.Output(r.Output), "\n")+"\n"+r.Job.String(), "\n")
}

// ExitStatus is what a command that waited for the job exits with.
func (r JobReport) ExitStatus() int {
	switch {
	case r.ExitCode != nil:
		return *r.ExitCode
	case r.Over():
		return int(fault.KindFailed)
	}
	return int(fault.KindBusy)
}

func report(job host.Job, err error) (JobReport, error) {
	if err != nil {
		return JobReport{}, err
	}
	output, err := session.Tail(job.Log, 32<<10)
	return JobReport{job, strings.ToValidUTF8(string(output), "\ufffd")}, err
}

// StartJob is Exec as a job, which the session's own process runs.
var StartJob = Define(Spec{
	Name: "exec", Route: "POST /api/sessions/{session}/exec", Effect: Executes,
	Summary: "Run a program beside whatever a session runs, with its workspace, variables, port and locks. " +
		"It works in any live session, and in a finished one that has a worktree. It has no input. Unless the state is DONE on return, call wait_job or stop_job.",
}, onSession(func(ctx context.Context, e *engine.Engine, id session.ID, in ExecRequest) (JobReport, error) {
	wait := in.Timeout.orForever()
	if in.Detach {
		wait = 0
	}
	if len(in.Program) == 0 {
		return JobReport{}, fault.Invalid("USAGE", "a job needs a program").Next("For example: multichat exec %s --detach -- npm run dev", in.Session)
	}
	return report(e.StartJob(ctx, id, in.Program, wait))
}))

type jobList []host.Job

func (jobs jobList) String() string {
	lines := make([]string, len(jobs))
	for i, job := range jobs {
		lines[i] = job.String()
	}
	return cmp.Or(strings.Join(lines, "\n"), "There are no jobs. Start one with: multichat exec SESSION --detach -- PROGRAM")
}

var _ = Define(Spec{
	Name: "list_jobs", Route: "GET /api/sessions/{session}/jobs", Command: "job list [SESSION]", List: "jobs",
	Summary: "List a session's jobs. They are what exec and :bg have started.",
}, onSession(func(ctx context.Context, e *engine.Engine, id session.ID, _ InSession) (jobList, error) {
	answer, err := host.Ask[host.JobAnswer](ctx, e.Sessions, id, host.Jobs, host.JobRequest{}, 0)
	if err != nil && !fault.Is(err, "SESSION_FINISHED") {
		return nil, err
	}
	jobs, err := host.WithPast(e.Sessions, id, answer.Jobs)
	for i, job := range jobs {
		jobs[i].Command = plain.Mask(job.Command)
	}
	return jobs, err
}))

type jobRequest struct {
	InSession
	Job     int     `json:"job" jsonschema:"The job's number."`
	Timeout Seconds `json:"timeoutSeconds,omitempty" flag:"timeout" help:"how long to wait, as a <DURATION> such as 30s"`
}

var _ = Define(Spec{
	Name: "wait_job", Route: "POST /api/sessions/{session}/jobs/{job}/wait", Command: "job wait SESSION JOB", Effect: Adds,
	Summary: "Wait for a job to end, and give the end of its output.",
}, onSession(func(ctx context.Context, e *engine.Engine, id session.ID, in jobRequest) (JobReport, error) {
	return report(e.Job(ctx, id, host.JobRequest{Job: &in.Job, Wait: in.Timeout.orForever()}))
}))

var _ = Define(Spec{
	Name: "stop_job", Route: "POST /api/sessions/{session}/jobs/{job}/stop", Command: "job stop SESSION JOB", Effect: Destroys,
	Summary: "Stop a job and all that it started. They get time to save.",
}, onSession(func(ctx context.Context, e *engine.Engine, id session.ID, in jobRequest) (host.Job, error) {
	return e.Job(ctx, id, host.JobRequest{Job: &in.Job, Stop: true, Wait: in.Timeout.orForever()})
}))

// Edit opens a session's workspace in the user's editor. That is no part of the session, whose end would take unsaved work.
func (h *Home) Edit(ctx context.Context, in InSession, streams Streams) error {
	workspace, err := getWorkspace(ctx, h.e, in)
	if err != nil {
		return err
	}
	words, err := editor()
	if err != nil {
		return err
	}
	cmd := proc.Command(words[0], append(words[1:], workspace.Path)...)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = workspace.Path, streams.In, streams.Out, streams.Err
	if err := cmd.Run(); err != nil && (cmd.ProcessState == nil || cmd.ProcessState.Exited()) { // a signal is the user's own Ctrl-C
		return fault.Failed("EDITOR_FAILED", "%s: %w", words[0], err).Next("Set VISUAL to the command of an editor that opens a folder.")
	}
	return nil
}

func editor() (config.Command, error) {
	chosen := cmp.Or(strings.TrimSpace(os.Getenv("VISUAL")), strings.TrimSpace(os.Getenv("EDITOR")))
	for _, name := range []string{chosen, "code", "cursor", "zed", "nvim", "vim"} {
		if _, err := proc.Find("", name); err == nil { // also a path with spaces and no quotes
			return config.Command{name}, nil
		} else if words, err := config.ParseCommand(name); name == chosen && name != "" && (err != nil || len(words) > 0) {
			return words, err
		}
	}
	return nil, fault.Invalid("EDITOR_NOT_FOUND", "no editor was found").Next("Set VISUAL or EDITOR to its command, such as code.")
}

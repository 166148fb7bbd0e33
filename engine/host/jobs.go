package host

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"multichat/engine/fault"
	"multichat/engine/plain"
	"multichat/engine/session"
	"multichat/engine/state"
)

// maxJobs bounds the jobs that run at once.
const maxJobs = 32

// JobState is how a job stands.
type JobState string

// The states.
const (
	JobRunning JobState = "RUNNING"
	JobWaiting JobState = "WAITING" // for a resource
	JobDone    JobState = "DONE"
	JobStopped JobState = "STOPPED"
	JobFailed  JobState = "FAILED" // it could not be run
)

// Job is a command that runs in the background of a session, with a log of its own.
type Job struct {
	Session  session.ID `json:"session"`
	Number   int        `json:"job"`
	Command  string     `json:"command"`
	State    JobState   `json:"state" jsonschema:"RUNNING, WAITING (for a resource), DONE, STOPPED or FAILED."`
	ExitCode *int       `json:"exitCode,omitempty" jsonschema:"Once it is DONE."`
	Detail   string     `json:"detail,omitempty" jsonschema:"What it waits for, or why it FAILED."`
	Log      string     `json:"log"`
	Started  time.Time  `json:"startedAt"`
}

// Over reports whether the job has ended.
func (j Job) Over() bool { return j.State != JobRunning && j.State != JobWaiting }

func (j Job) String() string {
	return plain.Line(fmt.Sprintf("job %d | %s | %s | %s", j.Number, j.Status(), plain.Clip(j.Command, 100), j.Log))
}

// Status is how the job stands, in a few words.
func (j Job) Status() string {
	switch j.State {
	case JobDone:
		return fmt.Sprintf("ended with exit %d", *j.ExitCode)
	case JobStopped:
		return "stopped"
	case JobFailed:
		return "failed: " + j.Detail
	case JobWaiting:
		return "waiting for " + j.Detail
	}
	return "running " + plain.Duration(time.Since(j.Started))
}

// A JobTable is all that runs beside a session's own program: its jobs, which have
// numbers and logs, and the programs that exec runs on its caller's streams.
type JobTable struct {
	owner *session.Owner

	mu      sync.Mutex
	entries []*Entry
	last    int    // the highest number given out
	onIdle  func() // if set, called when nothing is left
	closed  bool
}

// An Entry is a job as whoever runs it holds it.
type Entry struct {
	Out *session.Log // nil for a program on its caller's streams

	table *JobTable
	job   Job // guarded by the table
	stop  context.CancelFunc
	done  chan struct{}
}

// Open gives a job its number and its log. Begin or Abandon must follow.
func (t *JobTable) Open(command string) (*Entry, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.running()) >= maxJobs {
		return nil, fault.Busy("TOO_MANY_JOBS", "%d jobs are running, which is the most", maxJobs).
			Next("List them with :jobs or multichat job list, and stop those that you no longer need.")
	}
	t.last++
	for state.Exists(jobLog(t.owner.Folder(), t.last)) { // from before the session was resumed
		t.last++
	}
	log, err := session.OpenLog(jobLog(t.owner.Folder(), t.last))
	if err != nil {
		t.last--
		return nil, err
	}
	return &Entry{Out: log, table: t, job: Job{Session: t.owner.Record().ID, Number: t.last, Command: command, Log: log.Path()}}, nil
}

// Abandon takes back an Open.
func (e *Entry) Abandon() {
	e.table.mu.Lock()
	defer e.table.mu.Unlock()
	if _ = e.Out.Close(); e.table.last == e.job.Number {
		e.table.last--
		_ = state.Remove(e.job.Log)
	}
}

// Begin lists the job, unless the session is ending. The context ends when the job is to stop.
func (e *Entry) Begin() (context.Context, error) {
	t := e.table
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.closed || t.owner.Context().Err() != nil {
		return nil, session.HasFinished(t.owner.Record().ID)
	}
	ctx, stop := context.WithCancel(t.owner.Gone())
	e.stop, e.done, e.job.State, e.job.Started = stop, make(chan struct{}), JobRunning, time.Now()
	t.entries = append(t.entries, e)
	e.job.save()
	t.owner.SetJobs(t.running())
	return ctx, nil
}

// Job is the job as it stands.
func (e *Entry) Job() Job {
	e.table.mu.Lock()
	defer e.table.mu.Unlock()
	return e.job
}

// Set says that the job waits, or runs again.
func (e *Entry) Set(state JobState, detail string) {
	e.table.mu.Lock()
	defer e.table.mu.Unlock()
	e.job.State, e.job.Detail = state, detail
}

// End records how the job ended. tell hears of that before anyone who waits for it does.
func (e *Entry) End(exitCode int, stopped bool, err error, tell func(Job)) {
	t := e.table
	t.mu.Lock()
	switch e.job.Detail = ""; {
	case stopped:
		e.job.State = JobStopped
	case err != nil:
		e.job.State, e.job.Detail = JobFailed, err.Error()
	default:
		e.job.State, e.job.ExitCode = JobDone, &exitCode
	}
	if e.Out == nil {
		t.entries = slices.DeleteFunc(t.entries, func(other *Entry) bool { return other == e })
	} else {
		_ = e.Out.Close()
	}
	job := e.job
	job.save()
	t.owner.SetJobs(t.running())
	t.mu.Unlock()
	tell(job)
	t.checkIdle()
	e.stop()
	close(e.done)
}

// Stop asks the job to end, which Done then tells of.
func (e *Entry) Stop() { e.stop() }

// Done is closed once the job has ended.
func (e *Entry) Done() <-chan struct{} { return e.done }

func (t *JobTable) running() (commands []string) {
	for _, e := range t.entries {
		if !e.job.Over() {
			commands = append(commands, e.job.Command)
		}
	}
	return commands
}

func (t *JobTable) numbered() []*Entry {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(t.entries), func(e *Entry) bool { return e.Out == nil })
}

// List is the jobs, oldest first.
func (t *JobTable) List() []Job {
	jobs := []Job{}
	for _, e := range t.numbered() {
		jobs = append(jobs, e.Job())
	}
	return jobs
}

// Find is the job with that number.
func (t *JobTable) Find(number int) (*Entry, error) {
	for _, e := range t.numbered() {
		if e.Job().Number == number {
			return e, nil
		}
	}
	return nil, unknownJob(t.owner.Record().ID, number)
}

// await is for the session's end, when the jobs' processes are gone and their holds are about to be.
func (t *JobTable) await() {
	for _, e := range t.numbered() {
		<-e.done
	}
}

// checkIdle calls onIdle if nothing runs, and then takes no more jobs. It reports whether that has happened.
func (t *JobTable) checkIdle() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.onIdle != nil && len(t.running()) == 0 {
		t.closed = true
		t.onIdle()
	}
	return t.closed
}

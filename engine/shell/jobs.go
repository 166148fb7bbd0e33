package shell

import (
	"context"
	"fmt"
	"io"
	"strings"
	"time"

	"multichat/engine/classify"
	"multichat/engine/host"
	"multichat/engine/plain"
	"multichat/engine/proc"
	"multichat/engine/resource"
)

// A job is a command in a shell of its own, with its own log and hold.
type job struct {
	*host.Entry
	driver *driver
	recent Recent
}

func (r *runner) startJob(ctx context.Context, text string) error {
	needs, err := r.examine(ctx, text)
	if err != nil {
		return err
	}
	j := new(job)
	if j.Entry, err = r.owner.Jobs.Open(strings.TrimSpace(text)); err != nil {
		return err
	}
	d, err := r.sideShell(ctx, nil, io.MultiWriter(j.Out, &j.recent))
	if err != nil {
		j.Abandon()
		return err
	}
	since, facts := proc.Now(), j.Job()
	var running context.Context
	hold, err := r.acquire(ctx, needs.Resources, resource.Request{Command: facts.Command, Program: needs.Program, Group: d.live.group})
	if err == nil {
		running, err = j.Begin()
	}
	if j.driver = d; err != nil {
		hold.Release()
		d.close(r.life)
		d.retire()
		j.Abandon()
		return err
	}
	r.jobs.Store(facts.Number, j)
	r.out.note("job %d started. Log: %s", facts.Number, facts.Log)
	r.background.Go(func() {
		ended := r.owner.Relay.During(d.live.group, since, facts.Command)
		end, err := r.runJob(running, d, command{text: text, questions: r.jobQuestions(j)}, since)
		ended()
		hold.Release()
		d.retire()
		j.End(end.code, end.interrupted && err == nil, err, func(ended host.Job) { r.noteEnd(ended, j.recent.String()) })
	})
	return nil
}

// runJob runs a job until the last process that it started has ended. Ending ctx stops them.
func (r *runner) runJob(ctx context.Context, d *driver, c command, since proc.Moment) (outcome, error) {
	group := d.live.group
	stopped, markStopped := context.WithCancel(context.Background())
	defer markStopped()
	spare := context.AfterFunc(ctx, func() {
		r.stop(group.Members, nil)
		markStopped()
	})
	end, err := d.run(stopped, c, since)
	proc.AwaitNone(stopped, func() ([]proc.Process, error) { return group.Spawned(since, proc.Moment{}) })
	d.close(stopped)
	if !spare() {
		<-stopped.Done()
		end.interrupted = true
	}
	return end, err
}

func (r *runner) noteEnd(j host.Job, lastLines string) {
	if r.life.Err() != nil {
		return
	}
	r.out.note("job %d (%s) %s.", j.Number, brief(j.Command), j.Status())
	if j.State == host.JobDone && *j.ExitCode != 0 && lastLines != "" {
		r.out.say(lastLines)
	}
}

// shellOf is the shell of a job that :bg started, and otherwise nil.
func (r *runner) shellOf(number int) *driver {
	if j, ok := r.jobs.Load(number); ok {
		return j.(*job).driver
	}
	return nil
}

func (r *runner) listJobs() {
	jobs := r.owner.Jobs.List()
	if len(jobs) == 0 {
		r.out.note("there are no jobs. Start one with %s COMMAND.", verbBackground)
	}
	for _, j := range jobs {
		status := j.Status()
		if d := r.shellOf(j.Number); d != nil && d.question.open() && !j.Over() {
			status = "waits for keys"
		}
		r.out.say(plain.Line(fmt.Sprintf("job %d | %s | %s | %s", j.Number, status, brief(j.Command), j.Log)))
	}
}

func (r *runner) stopJob(number int) error {
	j, err := r.owner.Jobs.Find(number)
	if err != nil {
		return err
	}
	if j.Job().Over() {
		r.out.note("job %d had already ended.", number)
		return nil
	}
	var patience <-chan time.Time
	if r.doing().Class != classify.Ready { // beside a command, whose replies must go on
		patience = time.After(interruptGrace)
	}
	j.Stop()
	select {
	case <-j.Done():
		if r.shellOf(number) == nil {
			r.noteEnd(j.Job(), "")
		}
	case <-patience:
		r.out.note("job %d was asked to stop, and is still ending.", number)
	}
	return nil
}

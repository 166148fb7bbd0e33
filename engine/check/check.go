// Package check runs the project's check: in a session, as a job of its host, where it says which files
// the result speaks for, or on a commit, in a fresh workspace.
package check

import (
	"context"
	"crypto/rand"
	"sync"
	"time"

	"multichat/engine/cleanup"
	"multichat/engine/host"
	"multichat/engine/plain"
	"multichat/engine/proc"
	"multichat/engine/resource"
	"multichat/engine/session"
	"multichat/engine/shell"
)

// An Order is a check to run.
type Order struct {
	Command string        `json:"command"`
	Dir     string        `json:"dir,omitempty"` // in place of the session's own
	Limit   time.Duration `json:"limit"`
	// Tidy moves the new files that the check writes to the session's folder, so that they are no part of its work.
	Tidy bool `json:"tidy,omitempty"`
}

// A checker runs one check at a time, since two would share a port.
type checker struct {
	host      *host.Host
	worktrees *cleanup.Cleaner

	mu     sync.Mutex
	latest *run
}

type run struct {
	Order
	job    *host.Entry
	before files
}

// Serve is a host's answer to an Order: the job that runs it. Call it before anything runs in the session.
func Serve(h *host.Host, worktrees *cleanup.Cleaner) host.Handler {
	c := &checker{host: h, worktrees: worktrees}
	c.tidy(h.Context(), true, h.Log())
	return host.Answer(c.start)
}

// start joins the running check if that is of the same files, and otherwise takes its place.
func (c *checker) start(ctx context.Context, order Order) (host.Job, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	now, err := c.look(ctx)
	if err != nil {
		return host.Job{}, err
	}
	earlier := c.latest
	if earlier != nil && !earlier.job.Job().Over() && earlier.Order == order && earlier.before.tree == now.tree {
		return earlier.job.Job(), nil
	}
	job, err := c.host.Jobs.Open("check: " + order.Command)
	if err != nil {
		return host.Job{}, err
	}
	running, err := job.Begin() // before the other ends, or a borrowed slot would be given back
	if err != nil {
		job.Abandon()
		return host.Job{}, err
	}
	if earlier != nil {
		earlier.job.Stop()
		<-earlier.job.Done()
	}
	c.latest = &run{order, job, now}
	previous, started := c.host.Record().Check, job.Job()
	check := session.Check{
		State: session.CheckRunning, Commit: now.head, Tree: now.tree, Log: started.Log, Command: plain.Mask(order.Command),
		Job: started.Number, Since: time.Now(),
	}
	if err := c.host.SetCheck(new(check), now.tree); err != nil {
		job.End(0, false, err, func(host.Job) {})
		return host.Job{}, err
	}
	go c.perform(running, *c.latest, check, previous)
	return started, nil
}

func (c *checker) perform(ctx context.Context, r run, check session.Check, previous *session.Check) {
	if r.Tidy {
		c.noteUntidied(r)
	}
	code, err := c.execute(ctx, r)
	stopped := ctx.Err() != nil || c.host.Context().Err() != nil
	c.tidy(c.host.Context(), c.host.HasRested(check.Since), r.job.Out)
	if stopped {
		_ = c.host.SetCheck(previous, "") // if the session is ending, that forgets this one
	} else {
		after := c.lookAgain(ctx, r, &check)
		if check.State, check.Failure, check.Since = session.CheckPassed, shell.Failure(code, err), time.Now(); check.Failure != "" {
			check.State = session.CheckFailed
		}
		_ = c.host.SetCheck(&check, after) // the job has the outcome too
	}
	r.job.End(code, stopped, err, func(job host.Job) { c.host.LogJob(job, job.Status()) })
}

func (c *checker) execute(ctx context.Context, r run) (int, error) {
	var group proc.Group
	site, own := shell.In(c.host, r.job.Out), proc.Marked(rand.Text())
	site.Mark(own)
	site.Waiting = func(wait resource.Wait) { r.job.Set(host.JobWaiting, wait.String()) }
	site.Track = func(led proc.Group) error {
		group = led
		r.job.Set(host.JobRunning, "")
		return c.host.Track(led)
	}
	code, release, err := site.Run(ctx, shell.CheckStep(r.Command, r.Dir, r.Limit))
	if group.Leader.PID != 0 { // a server that it left would answer the next check, with the old code
		c.host.Stop(group.Members, nil)
		c.host.Stop(func() ([]proc.Process, error) { return own.Listeners(c.host.Record().PortNumbers()...) }, nil)
		c.host.ForgetIfEmpty(group)
	}
	release()
	return code, err
}

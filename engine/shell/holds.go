package shell

import (
	"context"
	"slices"

	"multichat/engine/classify"
	"multichat/engine/fault"
	"multichat/engine/plain"
	"multichat/engine/proc"
	"multichat/engine/resource"
	"multichat/engine/session"
	"multichat/locks"
)

// kept is what :hold keeps.
type kept struct {
	resources []locks.Resource
	hold      *resource.Hold
}

// acquire waits for resources, showing for whom.
func (r *runner) acquire(ctx context.Context, resources []locks.Resource, request resource.Request) (*resource.Hold, error) {
	before := r.doing()
	var shown resource.Wait
	request.Session, request.Resources = r.record.ID, resources
	request.Waiting = func(wait resource.Wait) {
		r.publish(func(a *session.Activity) { a.Class, a.Waiting = classify.Wait, wait.String() })
		if wait.Resource != shown.Resource || wait.Holder.Name != shown.Holder.Name {
			r.onWait()
		}
		shown = wait
	}
	hold, err := r.owner.Broker.Acquire(ctx, request)
	if shown.Resource != "" {
		r.show(before.Class, before.Command)
	}
	return hold, err
}

// releaseAfter ends a command's hold once nothing that it started is left, as
// after "emulator -avd Pixel &".
func (r *runner) releaseAfter(hold *resource.Hold, resources []locks.Resource, group proc.Group, since proc.Moment) {
	until := proc.Now()
	spawned := func() ([]proc.Process, error) { return group.Spawned(since, until) }
	left, err := spawned()
	if err == nil && len(left) == 0 {
		hold.Release()
		return
	}
	if r.life.Err() == nil {
		r.out.note("%s stays held by what the command left running: %s", plain.Join(resources), proc.Describe(left[:min(len(left), 3)]))
	}
	r.background.Go(func() {
		defer hold.Release()
		proc.AwaitNone(r.owner.Gone(), spawned)
	})
}

func (r *runner) hold(ctx context.Context, names string) error {
	more, err := r.resourcesIn(ctx, names)
	if err != nil {
		return err
	}
	r.show(classify.Run, string(verbHold)+" "+names)
	return r.keep(ctx, slices.Compact(slices.Sorted(slices.Values(append(more, r.kept.resources...)))))
}

func (r *runner) release(ctx context.Context, names string) error {
	unwanted, err := r.resourcesIn(ctx, names)
	if err != nil {
		return err
	}
	for _, name := range unwanted {
		if !slices.Contains(r.kept.resources, name) {
			return fault.Invalid("NOT_HELD", "%s does not keep %s", verbHold, name).Next("Send %s alone to give back all that it keeps.", verbRelease)
		}
	}
	return r.keep(ctx, slices.DeleteFunc(slices.Clone(r.kept.resources), func(name locks.Resource) bool {
		return len(unwanted) == 0 || slices.Contains(unwanted, name)
	}))
}

// keep takes the new set before it lets go of the old. A session never waits
// for itself, so what is in both is never free.
func (r *runner) keep(ctx context.Context, resources []locks.Resource) error {
	hold, err := r.acquire(ctx, resources, resource.Request{Command: string(verbHold), Program: string(verbHold), Lasting: true})
	if err != nil {
		return err
	}
	r.kept.hold.Release()
	if r.kept = (kept{resources, hold}); len(resources) > 0 {
		r.out.note("holding %s until %s.", plain.Join(resources), verbRelease)
	} else {
		r.out.note("%s keeps nothing now.", verbHold)
	}
	return nil
}

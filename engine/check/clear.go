package check

import (
	"context"
	"errors"
	"fmt"
	"io"

	"multichat/engine/session"
	"multichat/engine/shell"
)

// clear runs the project's teardown, once, and removes the workspace. Of a teardown that
// went well nothing is written, so that the log ends with what the check said.
func (f Fresh) clear(ctx context.Context, place *session.Temporary, out io.Writer) error {
	ctx, record := context.WithoutCancel(ctx), place.Record()
	if command := f.Sessions.Project(record).Teardown; record.TeardownDue && command != "" {
		var said shell.Recent
		if site, err := shell.Beside(f.Sessions, f.Broker, record, &said); err == nil {
			defer site.Close()
			site.Track = place.Track
			limited, cancel := context.WithTimeoutCause(ctx, session.TeardownLimit, shell.TooLong(session.TeardownLimit))
			defer cancel()
			code, release, _ := site.Run(limited, shell.Step{Name: "Teardown", Command: command})
			defer release()
			if code != 0 {
				fmt.Fprintln(out, said.String())
			}
		}
		_ = place.Amend(func(r *session.Record) { r.TeardownDue = false }) // it matters only if the folder stays
	}
	return place.Close(ctx)
}

// Due reports, cheaply, whether Mend has work.
func (f Fresh) Due() bool { return len(f.Sessions.AbandonedTemporaries(false)) > 0 }

// Mend stops and removes what killed checks have left.
func (f Fresh) Mend(ctx context.Context) error { return f.mend(ctx, false) }

func (f Fresh) mend(ctx context.Context, stuckToo bool) error {
	// A check waits here for another's mending, since what is left may hold a port or a database that it needs.
	release, err := f.Sessions.Home.Lock(ctx, "mending-landings")
	if err != nil {
		return err
	}
	defer release()
	for _, id := range f.Sessions.AbandonedTemporaries(stuckToo) {
		place, failure := f.Sessions.AdoptTemporary(ctx, id)
		if place != nil {
			failure = errors.Join(place.Stop(), f.clear(ctx, place, io.Discard))
		}
		err = errors.Join(err, failure)
	}
	return err
}

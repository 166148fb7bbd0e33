package landing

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
func (q *Queue) clear(ctx context.Context, place *session.Temporary, out io.Writer) error {
	ctx, record := context.WithoutCancel(ctx), place.Record()
	if command := q.sessions.Project(record).Teardown; record.TeardownDue && command != "" {
		var said shell.Recent
		if site, err := shell.Beside(q.sessions, q.broker, record, &said); err == nil {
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
func (q *Queue) Due() bool { return len(q.sessions.AbandonedTemporaries(false)) > 0 }

// Mend stops and removes what the checks of killed landings have left.
func (q *Queue) Mend(ctx context.Context) error { return q.mend(ctx, false) }

func (q *Queue) mend(ctx context.Context, stuckToo bool) error {
	// A check waits here for another's mending, since what is left may hold a port or a database that it needs.
	release, err := q.home.Lock(ctx, "mending-landings")
	if err != nil {
		return err
	}
	defer release()
	for _, id := range q.sessions.AbandonedTemporaries(stuckToo) {
		place, failure := q.sessions.AdoptTemporary(ctx, id)
		if place != nil {
			failure = errors.Join(place.Stop(), q.clear(ctx, place, io.Discard))
		}
		err = errors.Join(err, failure)
	}
	return err
}

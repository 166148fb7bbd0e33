package landing

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"multichat/engine/fault"
	"multichat/engine/session"
	"multichat/engine/state"
	"multichat/engine/workspace"
	"multichat/gitops"
	"multichat/locks"
)

// lately is how long a landing stays listed after its end. A failure stays on its session's row.
const lately = 10 * time.Minute

const waiting = "waiting for its turn"

// An entry is a session's latest landing. It is alive while its asker holds the lock at lockPath.
type entry struct {
	session.Landing
	Token  locks.Token `json:"token"` // tells it from the session's next
	Queued time.Time   `json:"queued"`

	Repository string              `json:"repository"`
	Project    workspace.Workspace `json:"project"` // the session's, at the folder where its check runs
	Branch     gitops.Branch       `json:"branch"`
	Head       gitops.SHA          `json:"head"`                // what was asked for, whatever the session has done since; empty until it is admitted
	Committed  bool                `json:"committed,omitempty"` // the landing made Head
	Squash     bool                `json:"squash,omitempty"`
	Message    string              `json:"message,omitempty"`
	Check      string              `json:"check,omitempty"`
	Limit      time.Duration       `json:"limit"`
}

func (e entry) pending() bool { return !e.Landed && !e.Over() }

// goesWith reports whether one check can speak for both.
func (e entry) goesWith(other entry) bool {
	return e.Into == other.Into && e.Project.Origin == other.Project.Origin && e.Check == other.Check && e.Limit == other.Limit
}

func (e *entry) enter(to session.LandingState, step string) {
	if e.State != to {
		e.State, e.Since = to, time.Now()
	}
	e.Step = step
}

func (e *entry) fail(err error) {
	f := fault.From(err)
	e.enter(session.LandingFailed, "")
	e.Code, e.Error, e.Hint = f.Code, f.Error(), f.Hint
	if e.Committed {
		e.Hint = strings.Replace(e.Hint, "Nothing was changed.", "Its work is committed, and nothing else was changed.", 1)
	}
}

func (q *Queue) entryPath(id session.ID) string { return q.home.Path("landings", string(id)+".json") }
func (q *Queue) lockPath(id session.ID) string {
	return filepath.Join(q.sessions.Folder(id), "landing.lock")
}
func (q *Queue) logPath(id session.ID) string {
	return filepath.Join(q.sessions.Folder(id), "landing.log")
}

func keyOf(repository string) string { return fmt.Sprintf("%.8x", sha256.Sum256([]byte(repository))) }

// claim makes this process the session's only asker.
func (q *Queue) claim(ctx context.Context, record session.Record) (locks.Release, error) {
	patience := time.Second                              // a look holds it for a moment
	if earlier, _ := q.read(record.ID); earlier.Over() { // its asker may still be stopping its check
		patience += 2 * q.sessions.Settings.Current().StopGrace.Duration()
	}
	brief, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	release, err := locks.Take(brief, q.lockPath(record.ID))
	if err != nil && brief.Err() != nil {
		err = fault.Busy("LAND_QUEUED", "%s is being landed already", record.Facts().Name()).
			Next("Wait for that with multichat landings --wait, or stop it with multichat land --stop %s.", record.ID)
	}
	if earlier, _ := q.read(record.ID); err == nil && !earlier.Over() {
		_ = state.Remove(q.entryPath(record.ID)) // under this lock, a dead asker's entry would pass for a live one
	}
	return release, err
}

func (q *Queue) read(id session.ID) (e entry, err error) {
	err = state.Read(q.entryPath(id), &e)
	return e, err
}

func (q *Queue) write(e entry) error {
	if !e.pending() {
		e.Check = "" // it may hold a secret
	}
	if err := os.MkdirAll(q.home.Path("landings"), 0o700); err != nil {
		return err
	}
	return state.Publish(q.entryPath(e.Session), e) // none outlives its asker, so none need outlive the machine
}

// look is read, with an entry whose asker has died shown as over.
func (q *Queue) look(id session.ID) (e entry, found bool) {
	e, err := q.read(id)
	if err != nil || e.Over() {
		return e, err == nil
	}
	if held, err := locks.Held(q.lockPath(id)); held || err != nil {
		return e, true
	}
	again, err := q.read(id) // it may have ended in good order just now
	if err != nil || again.Over() || again.Token != e.Token {
		return again, err == nil
	}
	if e = again; e.Landed {
		e.State, e.Step, e.Kept = session.LandingLanded, "", "the landing was cut off before it had put it away"
		return e, true
	}
	e.fail(fault.Failed("LAND_INTERRUPTED", "the process that was landing it has ended").Next("The session is whole. Land it again."))
	e.Since = again.Since
	return e, true
}

// entries lists all, in the order in which they were queued.
func (q *Queue) entries() (all []entry) {
	names, _ := state.List(q.home.Path("landings")) // an asker notices that its entry is out of reach
	for _, name := range names {
		if id, ok := session.ParseID(strings.TrimSuffix(name, ".json")); ok {
			if e, found := q.look(id); found {
				all = append(all, e)
			}
		}
	}
	slices.SortStableFunc(all, func(a, b entry) int { return a.Queued.Compare(b.Queued) })
	return all
}

// isPending reports whether that very entry still waits for its verdict.
func (q *Queue) isPending(e entry) bool {
	now, found := q.look(e.Session)
	return found && now.Token == e.Token && now.pending()
}

// deciding is the sole right to change a repository's pending entries. The branch moves under it, so none is stopped half way.
func (q *Queue) deciding(repository string) (locks.Release, error) {
	return q.home.Lock(context.Background(), "landings-"+keyOf(repository))
}

// change is for those entries that are still pending.
func (q *Queue) change(entries []entry, change func(*entry)) error {
	if len(entries) == 0 {
		return nil
	}
	release, err := q.deciding(entries[0].Repository)
	if err != nil {
		return err
	}
	defer release()
	for _, e := range entries {
		if now, found := q.look(e.Session); found && now.Token == e.Token && now.pending() {
			change(&now)
			err = cmp.Or(err, q.record(now))
		}
	}
	return err
}

// record is write for a verdict. If the disk takes none, the entry goes, so that its asker does not wait for ever.
func (q *Queue) record(e entry) error {
	err := q.write(e)
	if err != nil && !e.pending() {
		_ = state.Remove(q.entryPath(e.Session))
	}
	return err
}

func (q *Queue) refuse(e entry, why error) {
	_ = q.change([]entry{e}, func(e *entry) { e.fail(why) }) // see record
}

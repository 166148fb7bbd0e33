// Package forecast finds, by merges in memory, what a session's present work will conflict with,
// and whether it is merged. It is for show: a merge and a cleanup gather their own facts.
//
// Each session offers its Work to the others, and merges it with theirs when its own has changed.
// It offers before it reads, so of two that change at once, one at least sees both changes.
package forecast

import (
	"context"
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"time"

	"multichat/engine/plain"
	"multichat/engine/state"
	"multichat/engine/workspace"
	"multichat/gitops"
)

// maxFiles bounds each list of files that is published.
const maxFiles = 2000

// Forecast is what one session has found out.
type Forecast struct {
	Version int64    `json:"version,omitempty"` // of the Work that it speaks for
	Merged  bool     `json:"merged,omitempty"`
	Target  *Clash   `json:"target,omitempty"` // with the branch that it will be merged into
	Rivals  []Clash  `json:"rivals,omitempty"` // with other sessions
	Unknown string   `json:"unknown,omitempty"`
	Files   []string `json:"-"` // that its own work changes, sorted
	Ahead   int      `json:"-"` // how many of its commits are not taken in; negative where ancestry tells
}

// A Clash is a merge that would stop.
type Clash struct {
	With  string   `json:"with"` // a ref, or a session's ID
	Files []string `json:"files"`
	// Version is that of the other session's work. Once that has a later one, its own forecast counts.
	Version  int64 `json:"version,omitempty"`
	Finished bool  `json:"finished,omitempty"`
}

// Forecaster keeps one session's forecast. Only one may use a folder at a time.
type Forecaster struct {
	Inspector *workspace.Inspector
	// Race is the one that the session is a contestant of, if any.
	Race string

	session   string
	workspace workspace.Workspace
	folder    string

	aims     []aim
	settings gitops.Stamp // when the aims were found
	past     past
	trials   gitops.Trials
	trialsAt string
	seen     string // all that own was made from
	own      Forecast
	work     Work
	pairs    map[string]pair
	failures int
}

// New keeps all that it writes in folder, which is the caller's to remove.
func New(session string, w workspace.Workspace, folder string) *Forecaster {
	return &Forecaster{Inspector: w.Inspector(folder), session: session, workspace: w, folder: folder}
}

// Offer works out how the work stands to its target, and publishes it for the other sessions.
func (f *Forecaster) Offer(ctx context.Context, look workspace.Look) Forecast {
	targets := f.targets(ctx, look.Head)
	var round int
	if snapshots := f.Inspector.Snapshots(); snapshots != nil {
		round = snapshots.Round
	}
	merging := gitops.MergeHeads(f.workspace.AdminDir)
	seen := fmt.Sprint(round, look.Summary, look.Taken.Tree, look.Taken.Stamp, len(look.Taken.LeftOut), merging, targets, f.settings)
	if seen == f.seen {
		return f.own
	}
	own, work, err := Forecast{Ahead: -1}, Work{}, look.Unread
	if err == nil && look.Head != "" {
		own, work, err = f.weigh(ctx, look, targets, merging)
	}
	if f.seen = seen; err != nil {
		own, work, f.seen = Forecast{Ahead: -1, Files: ownFiles(look, f.past.committed, nil)}, Work{}, ""
		if look.Error == "" { // else the summary says so
			own.Unknown = reason(err)
		}
	}
	work.Repository, work.Place, work.Round, work.Version = f.workspace.Repository, f.workspace.AdminDir, round, f.work.Version
	if work.Race = f.Race; !reflect.DeepEqual(work, f.work) {
		work.Version = max(f.work.Version+1, time.Now().UnixMicro())
		f.work = work
		if err := state.Publish(workFile(f.folder), work); err != nil {
			own.Unknown, f.seen, f.work = reason(err), "", Work{Version: work.Version}
		}
	}
	own.Version = f.work.Version
	f.own = own
	return own
}

func reason(err error) string { return plain.Clip(err.Error(), 200) }

// Work is a session's present files, ready to be merged with another's.
type Work struct {
	Version    int64  `json:"version"` // it only grows
	Round      int    `json:"round"`   // see gitops.Snapshots
	Repository string `json:"repository"`
	Place      string `json:"place"`          // the same for sessions that work on the very same files
	Race       string `json:"race,omitempty"` // only one of its contestants will land, so they cannot conflict

	Commit gitops.SHA `json:"commit,omitempty"` // of the files; empty if there is nothing to merge
	Target gitops.Ref `json:"target,omitempty"`
	Tip    gitops.SHA `json:"tip,omitempty"`
	Synced gitops.SHA `json:"synced,omitempty"` // the merge of Commit and Tip
	// Conflicts are that merge's.
	Conflicts []string `json:"conflicts,omitempty"`
	// Paths are the files that it changes and the folders that it removes, sorted. Many stands for too many to list.
	Paths []string `json:"paths,omitempty"`
	Many  bool     `json:"many,omitempty"`
}

func workFile(folder string) string { return filepath.Join(folder, "work.json") }

// Offered reads the work that the Forecaster with that folder last offered.
func Offered(folder string) (work Work, err error) {
	err = state.Read(workFile(folder), &work)
	return work, err
}

// HasWork reports whether the latest offer could conflict with anything.
func (f *Forecaster) HasWork() bool { return f.work.Commit != "" }

func sorted(lists ...[]string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(lists...))))
}

func has(sorted []string, name string) bool {
	_, found := slices.BinarySearch(sorted, name)
	return found
}

func first(names []string, most int) []string { return slices.Clone(names[:min(len(names), most)]) }

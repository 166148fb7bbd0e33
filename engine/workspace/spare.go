package workspace

import (
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"multichat/engine/config"
	"multichat/engine/plain"
	"multichat/engine/state"
	"multichat/gitops"
	"multichat/locks"
)

// spareLife is how long a spare waits for a session.
const spareLife = 7 * 24 * time.Hour

// Spare is a checkout made ahead of time for a repository's next session. Git
// knows nothing of it until a session takes its files and its index.
type Spare struct {
	Project    string     `json:"project"` // its name
	Repository string     `json:"repository"`
	GitDir     string     `json:"gitDir"` // whose configuration it is made with
	Commit     gitops.SHA `json:"commit"`
	Asked      time.Time  `json:"asked"`
	// Rules is the digest that it was checked out under, and is empty until it is ready.
	Rules string `json:"rules,omitempty"`
}

// Ready reports whether a session could take it.
func (s Spare) Ready() bool { return s.Rules != "" }

// Expires is when it is removed, unless a session has taken it.
func (s Spare) Expires() time.Time { return s.Asked.Add(spareLife) }

// Describe says how it stands, in a sentence.
func (s Spare) Describe() string {
	if !s.Ready() {
		return "A checkout for the next session is being made."
	}
	return "A checkout is ready for the next session. It holds no work, and expires in " + plain.Duration(time.Until(s.Expires())) + "."
}

// Spares is the spares of one home: at most one for each repository.
type Spares struct {
	Home state.Home
	Mode config.SpareMode
	// Own, if set, is what the next worktree is offered in place of its repository's spare.
	Own *SpareCopy
}

func (s Spares) recordPath(key string) string { return s.Home.Path("spares", key+".json") }
func (s Spares) folder(key string) string     { return filepath.Join(s.Home.Workspaces, ".spares", key) }

// Files is where a spare's files are.
func (s Spares) Files(spare Spare) string { return s.loose(spare).Files }

func (s Spares) loose(spare Spare) gitops.Loose {
	return s.looseIn(repositoryKey(spare.Repository), spare)
}

func (s Spares) looseIn(key string, spare Spare) gitops.Loose {
	folder := s.folder(key)
	return gitops.Loose{GitDir: spare.GitDir, Files: filepath.Join(folder, "files"), Index: filepath.Join(folder, "index")}
}

// hold takes a spare's lock, if it is free, and reads its record.
func (s Spares) hold(key string) (Spare, locks.Release, bool) {
	release, ok, _ := s.Home.TryLock("spare-" + key)
	if !ok {
		return Spare{}, nil, false
	}
	return s.read(key), release, true
}

// read gives an empty Spare for a record that is missing or damaged.
func (s Spares) read(key string) (spare Spare) {
	if state.Read(s.recordPath(key), &spare) != nil || repositoryKey(spare.Repository) != key {
		return Spare{}
	}
	return spare
}

func (s Spares) keys() []string {
	records, _ := state.List(s.Home.Path("spares"))
	folders, _ := state.List(s.folder(""))
	keys := slices.DeleteFunc(append(records, folders...), func(name string) bool { return strings.HasPrefix(name, ".") })
	for i, name := range keys {
		keys[i] = strings.TrimSuffix(name, ".json")
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// List is the spares that are ready or being made.
func (s Spares) List() []Spare {
	var spares []Spare
	for _, key := range s.keys() {
		if spare := s.read(key); spare.Repository != "" {
			spares = append(spares, spare)
		}
	}
	return spares
}

func (s Spares) isUnwanted(spare Spare) bool {
	return s.Mode == config.SparesOff || time.Now().After(spare.Expires())
}

// Due reports, cheaply, whether Tend has work.
func (s Spares) Due() bool {
	return slices.ContainsFunc(s.keys(), func(key string) bool {
		spare := s.read(key)
		return !spare.Ready() || s.isUnwanted(spare)
	})
}

// Tend makes the spares that sessions have asked for, and removes those that
// have expired or were left half made.
func (s Spares) Tend(ctx context.Context) (err error) {
	for _, key := range s.keys() {
		if spare, release, ok := s.hold(key); ok {
			err = errors.Join(err, s.tend(ctx, key, spare))
			release()
		}
	}
	return err
}

func (s Spares) tend(ctx context.Context, key string, spare Spare) error {
	switch {
	case spare.Ready() && !s.isUnwanted(spare):
		return nil
	case spare.Ready():
		if touched, _ := s.touched(ctx, spare); touched {
			if err := s.setAside(spare); err != nil {
				return err
			}
		}
	case !s.isUnwanted(spare):
		err := s.make(ctx, key, spare)
		if err == nil {
			return nil
		}
		return errors.Join(err, s.remove(key)) // the next slow start asks again
	}
	return s.remove(key)
}

// touched reports whether someone has written in a spare. If Git cannot say, as
// when the repository has moved, it goes by the files' times and returns Git's error.
func (s Spares) touched(ctx context.Context, spare Spare) (bool, error) {
	loose := s.loose(spare)
	touched, err := loose.Touched(ctx)
	if err == nil || !state.Exists(loose.Files) {
		return touched, err
	}
	index, doubt := os.Stat(loose.Index)
	if doubt == nil {
		doubt = filepath.Walk(loose.Files, func(_ string, info fs.FileInfo, err error) error {
			if err == nil && !info.ModTime().Before(index.ModTime()) {
				return fs.ErrExist
			}
			return err
		})
	}
	return doubt != nil, err
}

func (s Spares) remove(key string) error {
	return errors.Join(state.Remove(s.recordPath(key)), os.RemoveAll(s.folder(key)))
}

// setAside keeps a spare that someone has written in, where cleanup lists it as
// a folder that it will not remove.
func (s Spares) setAside(spare Spare) error {
	err := state.Rename(s.Files(spare), filepath.Join(s.Home.Workspaces, "edited-spare-"+strings.ToLower(rand.Text()[:8])))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

var errNoSpares = errors.New("this repository's worktrees differ from each other")

func (s Spares) make(ctx context.Context, key string, spare Spare) error {
	loose := s.loose(spare)
	if err := errors.Join(os.RemoveAll(s.folder(key)), os.MkdirAll(s.folder(key), 0o700), os.Mkdir(loose.Files, 0o777)); err != nil {
		return err
	}
	git := gitops.Linked(spare.GitDir, loose.Files)
	before, err := git.CheckoutRules(ctx, spare.Repository)
	if err != nil || before == "" {
		return errors.Join(errNoSpares, err)
	}
	if err := loose.Fill(ctx, spare.Commit); err != nil {
		return err
	}
	select {
	case <-time.After(time.Second):
	case <-ctx.Done():
	}
	if err := loose.Settle(ctx); err != nil {
		return err
	}
	if spare.Rules, err = git.CheckoutRules(ctx, spare.Repository); err != nil || spare.Rules != before {
		return errors.Join(errors.New("the configuration changed while a spare was made"), err)
	}
	return state.Write(s.recordPath(key), spare)
}

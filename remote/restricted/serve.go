package restricted

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"

	"multichat/engine/fault"
	"multichat/engine/plain"
	"multichat/engine/proc"
	"multichat/engine/state"
	"multichat/gitops"
	"multichat/remote/commander"
)

// Serve is the one command that the user may run as the account.
func Serve(ctx context.Context, stdin io.Reader, out io.Writer, defaults []byte) error {
	executable, err := os.Executable()
	if err != nil {
		return err
	}
	// A sweep ends every process of whoever runs it, so nobody else may.
	m, err := site{Dir: filepath.Dir(filepath.Dir(executable))}.manifest()
	if err != nil || !m.Complete || m.ID == m.Owner || !runsAs(m.ID) {
		return fault.Invalid("USAGE", "this command is for the restricted account alone").Next("Run: multichat restricted --help")
	}
	in := bufio.NewReader(stdin)
	var o order
	if err := receive(in, &o); err != nil {
		return err
	}
	if o.Job == jobSweep && o.Saving > 0 {
		endSessions(m.site, o.Grace, o.Saving)
		return send(out, answer{})
	}
	if o.Job == jobSweep {
		return send(out, answer{Problem: fault.Pack(endOthers(m.site, o.Grace))})
	}
	if err := m.moveIn(o.Env); err != nil {
		return err
	}
	var a answer
	switch o.Job {
	case jobGuard:
		return commander.Guard{Home: m.home(), Runtime: m.runtime}.Serve(ctx, in, out)
	case jobProbe:
		a.Folders, err = m.probe(ctx, o.Folders)
	case jobAuthorize:
		err = authorize(m.home(), o.Files)
	default:
		var g guest
		if g, err = openGuest(m.site, defaults); err == nil {
			return g.serve(ctx, o, in, out)
		}
	}
	a.Problem = fault.Pack(err)
	return send(out, a)
}

func (g guest) serve(ctx context.Context, o order, in *bufio.Reader, out io.Writer) error {
	var a answer
	var err error
	switch o.Job {
	case jobWatch:
		return g.watch(ctx, in, out)
	case jobExport:
		return g.export(ctx, o.Session, out)
	case jobList:
		a.Work, err = g.list(ctx)
	case jobImported:
		a.Work, err = g.imported(ctx, o.Session, o.Commit)
	default:
		err = fault.Failed("RESTRICTED_OUTDATED", "the account's copy of multichat does not know the job %q", o.Job).Next(installAgain)
	}
	a.Problem = fault.Pack(err)
	return send(out, a)
}

// moveIn gives this process, and so all that it starts, the account's home.
func (m manifest) moveIn(passed map[string]string) error {
	// Of the user's tools it gets those that it can reach.
	path := slices.Concat([]string{m.path("program"), filepath.Dir(m.Node)}, filepath.SplitList(passed["PATH"]), filepath.SplitList(os.Getenv("PATH")))
	reachable := ""
	for i, dir := range path {
		if _, err := os.Stat(dir); err == nil && filepath.IsAbs(dir) && slices.Index(path, dir) == i {
			reachable += string(os.PathListSeparator) + dir
		}
	}
	env := map[string]string{}
	maps.Copy(env, passed)
	env["PATH"] = reachable[1:]
	maps.Copy(env, homeVariables(m.home()))
	err := os.Chdir(m.path("program")) // the account may have spoilt its home
	for name, value := range env {
		err = errors.Join(err, os.Setenv(name, value))
	}
	return err
}

// probe checks that Node.js and Git run, and lists the folders that the account can enter.
func (m manifest) probe(ctx context.Context, folders []string) (open []string, err error) {
	if err := run(proc.CommandContext(ctx, m.Node, "--version")); err != nil {
		return nil, fault.Failed("NODE_MISSING", "the account cannot run %s: %w", m.Node, err).
			Next("Put a Node.js that is installed for all users first on the PATH, then install again.")
	}
	if _, enough, err := gitops.At(m.Dir).Version(ctx); !enough {
		return nil, fault.Failed("GIT_MISSING", "the account has no Git %s or later: %w", gitops.MinVersion, cmp.Or(err, errors.New("the one that it can reach is older"))).
			Next("Install Git for all users, then install again.")
	}
	for _, folder := range folders {
		if _, err := os.ReadDir(folder); err == nil || os.Chdir(folder) == nil {
			open = append(open, folder)
		}
	}
	return open, nil
}

// watch answers each line, which has the user's settings, with a snapshot.
func (g guest) watch(ctx context.Context, in *bufio.Reader, out io.Writer) error {
	go g.e.RunChoresAlong(ctx)
	var settings map[string]json.RawMessage
	for {
		var o order
		if receive(in, &o) != nil {
			return nil
		}
		var saveErr error
		if !reflect.DeepEqual(o.Settings, settings) {
			settings, saveErr = o.Settings, state.Write(g.e.Settings.Path(), o.Settings)
		}
		standing, locksErr := g.e.Broker.Standing(ctx)
		status, err := g.e.Status(ctx)
		now := snapshot{Standing: standing, Problem: fault.Pack(errors.Join(saveErr, locksErr, err))}
		for _, v := range status.Sessions {
			v.Task, v.Command, v.Program = plain.Clip(v.Task, 400), plain.Clip(v.Command, 400), plain.Clip(v.Program, 400)
			for _, list := range []*[]string{&v.Jobs, &v.Warnings} {
				*list = (*list)[:min(len(*list), 10)]
				for i, text := range *list {
					(*list)[i] = plain.Clip(text, 200)
				}
			}
			raw, _ := json.Marshal(v) // plain fields cannot fail
			now.Views = append(now.Views, raw)
		}
		if err := send(out, now); err != nil {
			return fmt.Errorf("answering the lender: %w", err)
		}
	}
}

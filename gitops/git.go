// Package gitops is the only package that runs git or reads a repository.
// Reading takes none of Git's optional locks and writes no index.
package gitops

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// Git runs git in one folder.
type Git struct {
	dir      string
	base     []string // the environment, if not this process's
	env      []string
	settings []string // KEY=VALUE, which win over the user's
	input    string
	reader   io.Reader // input that is too large to hold
	mayAsk   bool      // a person, for a passphrase
}

// At is git as run in dir. It finds the repository and the files by itself, and
// a setting can lead it to other files: to write any, use Linked or Within.
//
// It does none of what Git may do on the side of a command. The commands that Git
// starts inherit that, such as the fetch that fills in a partial clone.
func At(dir string) Git {
	return Git{dir: dir, settings: []string{
		longPaths,
		"core.fsmonitor=false", // a monitor writes in the Git folder, and keeps that open
		"gc.auto=0", "maintenance.auto=false", "fetch.writeCommitGraph=false", "fetch.bundleURI=",
		"submodule.recurse=false", // which can also make a new branch in each submodule
	}}
}

// Linked is git on these files and no others, with gitDir for its HEAD and index.
func Linked(gitDir, files string) Git {
	return At(files).WithEnv("GIT_DIR="+gitDir, "GIT_WORK_TREE="+files)
}

// Within is git on the files under top, in the repository that top/.git leads to.
func Within(top string) Git { return Linked(filepath.Join(top, ".git"), top).with(trusting(top)) }

// Bare is git on a repository's or a worktree's own folder, whatever has become of its files.
func Bare(gitDir string) Git { return Linked(gitDir, gitDir) }

// In is the same git in another folder.
func (g Git) In(dir string) Git {
	g.dir = dir
	return g
}

// WithEnv adds NAME=VALUE pairs to the environment.
func (g Git) WithEnv(env ...string) Git {
	g.env = slices.Concat(g.env, env)
	return g
}

// InEnv is the same git with this environment in place of the process's own. With nil it has that.
func (g Git) InEnv(env []string) Git {
	g.base = env
	return g
}

func (g Git) with(settings ...string) Git {
	g.settings = slices.Concat(g.settings, settings)
	return g
}

func (g Git) withInput(input string) Git {
	g.input = input
	return g
}

// Error is a git command that failed, in Git's own words.
type Error struct {
	Command string
	Message string
	Exit    int
}

func (e *Error) Error() string {
	return fmt.Sprintf("git %s: %s", e.Command, e.Message)
}

// exitedWith reports whether err is git giving that exit code as its answer.
func exitedWith(err error, code int) bool {
	failure, ok := errors.AsType[*Error](err)
	return ok && failure.Exit == code
}

// run returns git's output without its last newline.
func (g Git) run(ctx context.Context, args ...string) (string, error) {
	var out strings.Builder
	err := g.stream(ctx, &out, args...)
	return strings.TrimSuffix(out.String(), "\n"), err
}

// options are the arguments that come before a command.
func (g Git) options() []string {
	options := []string{"-C", g.dir}
	for _, setting := range g.settings {
		options = append(options, "-c", setting)
	}
	return options
}

func (g Git) stream(ctx context.Context, out io.Writer, args ...string) error {
	cmd := g.command(ctx, append(g.options(), args...))
	if g.base == nil {
		g.base = os.Environ()
	}
	cmd.Env = slices.Concat(cmd.Env, CleanEnv(g.base), []string{"GIT_OPTIONAL_LOCKS=0", "GIT_TERMINAL_PROMPT=0"}, g.env)
	var stderr bytes.Buffer
	cmd.Stdin, cmd.Stdout, cmd.Stderr = g.reader, out, &stderr
	if g.input != "" {
		cmd.Stdin = strings.NewReader(g.input)
	}
	cmd.WaitDelay = time.Second // a hook may leave a child that holds the pipes
	err := cmd.Run()
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return &Error{Command: subcommand(args), Message: cmp.Or(strings.TrimSpace(stderr.String()), exit.String()), Exit: exit.ExitCode()}
	}
	if errors.Is(err, exec.ErrWaitDelay) {
		return nil
	}
	return err
}

func subcommand(args []string) string {
	for len(args) > 2 && args[0] == "-c" {
		args = args[2:]
	}
	return args[0]
}

// CleanEnv drops the variables that would point git at another repository or
// change what its arguments mean, as inside a hook.
func CleanEnv(env []string) []string {
	return slices.DeleteFunc(slices.Clone(env), func(pair string) bool {
		switch name, _, _ := strings.Cut(pair, "="); strings.ToUpper(name) {
		case "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX", "GIT_NAMESPACE",
			"GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_QUARANTINE_PATH", "GIT_CONFIG",
			"GIT_IMPLICIT_WORK_TREE", "GIT_GRAFT_FILE", "GIT_SHALLOW_FILE", "GIT_REPLACE_REF_BASE", "GIT_REFERENCE_BACKEND", "GIT_ATTR_SOURCE",
			"GIT_LITERAL_PATHSPECS", "GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS", "GIT_DIFF_OPTS":
			return true
		}
		return false
	})
}

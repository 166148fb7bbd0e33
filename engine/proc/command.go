package proc

import (
	"context"
	"errors"
	"io/fs"
	"os/exec"
	"path/filepath"

	"multichat/engine/fault"
)

// Command is the one way to start a program that is not MultiChat itself. The
// arguments arrive whole, also at a Windows batch file. If they cannot, or the
// program is not found, Err says so and Start returns that.
//
// Args stays as it was given, for people to read. Change neither it nor Path,
// and only add to SysProcAttr, which on Windows holds the real command line.
func Command(name string, args ...string) *exec.Cmd {
	return CommandIn(context.Background(), "", name, args...)
}

// CommandContext is Command for a program that is killed when ctx ends.
func CommandContext(ctx context.Context, name string, args ...string) *exec.Cmd {
	return CommandIn(ctx, "", name, args...)
}

// CommandIn is CommandContext in the folder dir, where a relative path begins too.
func CommandIn(ctx context.Context, dir, name string, args ...string) *exec.Cmd {
	path, err := Find(dir, name)
	cmd := exec.CommandContext(ctx, path, args...)
	cmd.Args[0], cmd.Dir, cmd.Err = name, dir, err
	if err == nil {
		cmd.Err = suitSystem(cmd)
	}
	return cmd
}

// Find is the file that CommandIn would run. A bare name is looked for on the
// PATH, and never in the working folder, whose files may be anyone's.
func Find(dir, name string) (string, error) {
	if name != "" && filepath.Base(name) != name {
		return findFile(name, from(dir, name))
	}
	return findOnPath(name)
}

func notFound(name string, cause error) error {
	if failure, ok := errors.AsType[*exec.Error](cause); ok {
		cause = failure.Err
	}
	problem := fault.Invalid("PROGRAM_NOT_FOUND", "cannot run %q: %w", name, cause)
	if errors.Is(cause, fs.ErrPermission) {
		return problem.Next("Make it executable, or put its interpreter first.")
	}
	return problem.Next("Give a program and its arguments as separate words. For a command line, run a shell: sh -c '…', or cmd /c.")
}

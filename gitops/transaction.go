package gitops

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

// Transaction is a git that holds the locks for moving a branch. If this process
// dies, git sees its input end and lets go with nothing changed.
type Transaction struct {
	orders  *os.File
	answers *bufio.Reader
	ended   chan error
}

// Begin starts a transaction, and returns once git is listening. End must follow.
func (g Git) Begin(ctx context.Context, why string) (*Transaction, error) {
	input, orders, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	answers, output := io.Pipe()
	t := &Transaction{orders: orders, answers: bufio.NewReader(answers), ended: make(chan error, 1)}
	g = g.with("core.filesRefLockTimeout=1000", "reftable.lockTimeout=1000")
	g.reader = input
	go func() {
		err := g.stream(ctx, output, "update-ref", "-m", why, "--stdin")
		input.Close()
		output.Close()
		t.ended <- err
	}()
	if !t.order("", "start") {
		return nil, errors.Join(t.End(), errors.New("git update-ref did not start"))
	}
	return t, nil
}

func (t *Transaction) order(updates, verb string) bool {
	if _, err := fmt.Fprintf(t.orders, "%s%s\n", updates, verb); err != nil {
		return false
	}
	for {
		if line, err := t.answers.ReadString('\n'); err != nil || line == verb+": ok\n" {
			return err == nil
		}
	}
}

// Prepare takes the locks and asks the hooks. Once it has succeeded, only a
// failing disk or a kill can keep the branch from moving.
func (t *Transaction) Prepare(branch Branch, step Step, checkedOut bool) bool {
	updates := fmt.Sprintf("update %s %s %s\n", branch.Ref(), step.To, step.From)
	if checkedOut {
		updates += fmt.Sprintf("option no-deref\nupdate ORIG_HEAD %s\n", step.From)
	}
	return t.order(updates, "prepare")
}

// Commit moves the branch.
func (t *Transaction) Commit() bool { return t.order("", "commit") }

// End waits for git to go, and gives the cause of a step that failed.
func (t *Transaction) End() error {
	t.orders.Close()
	_, _ = io.Copy(io.Discard, t.answers)
	return <-t.ended
}

// Orderly reports whether git ended by itself, and so took its locks away.
func Orderly(err error) bool { return err == nil || exitedWith(err, 128) }

// TransactionLocks are the lock files that a transaction may make, the branch's
// own first. adminDir is empty if the branch is not checked out.
func TransactionLocks(commonDir, adminDir string, branch Branch) []string {
	tables := filepath.Join("reftable", "tables.list.lock")
	paths := []string{filepath.Join(commonDir, string(branch.Ref())+".lock"), filepath.Join(commonDir, tables)}
	if adminDir != "" {
		paths = append(paths, filepath.Join(adminDir, "HEAD.lock"), filepath.Join(adminDir, "ORIG_HEAD.lock"), filepath.Join(adminDir, tables))
	}
	return paths
}

package gitops

import (
	"context"
	"fmt"
	"strings"
)

// MinVersion is the oldest Git that has all that this package uses.
const MinVersion = "2.38"

// Version is Git's own, and whether it is new enough.
func (g Git) Version(ctx context.Context) (version string, enough bool, err error) {
	out, err := g.run(ctx, "version")
	version = strings.TrimPrefix(out, "git version ")
	var major, minor, needMajor, needMinor int
	_, _ = fmt.Sscanf(version+" ", "%d.%d", &major, &minor)
	_, _ = fmt.Sscanf(MinVersion, "%d.%d", &needMajor, &needMinor)
	return version, major > needMajor || major == needMajor && minor >= needMinor, err
}

// Seed makes the folder a new repository, with its files as the first commit.
func (g Git) Seed(ctx context.Context) error {
	if _, err := g.run(ctx, "init", "--quiet", "--template="); err != nil { // a template brings settings and hooks
		return err
	}
	for _, args := range [][]string{
		{"add", "--all"},
		{"-c", "user.name=MultiChat", "-c", "user.email=multichat@example.invalid", "commit", "--quiet", "--message", "Start"},
	} {
		if _, err := g.run(ctx, args...); err != nil {
			return err
		}
	}
	return nil
}

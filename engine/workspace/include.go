package workspace

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"multichat/engine/state"
	"multichat/gitops"
)

const (
	includeFile    = ".worktreeinclude"
	maxIncludeSize = 1 << 20
)

// include copies in the ignored files that the project names, and says what it
// did. No failure here is worth losing the session over.
func (p *Plan) include(ctx context.Context, home state.Home, mark string) []string {
	top := p.location.Top
	if top == "" {
		return nil
	}
	git := gitops.At(top).WithEnv(mark)
	m := p.Progress.begin("copying included files")
	defer m.stop()
	wanted, notes, listed := p.wanted(ctx, git, top)
	if !listed {
		return nil
	}
	wanted = withoutHome(wanted, top, home)
	// All of them, since one that is left out may be brought in by hand or by a setup command.
	if err := p.git().Withhold(ctx, p.AdminDir, abridge(ctx, git, wanted)); err != nil {
		return append(notes, fmt.Sprintf("Nothing was copied for %s: %v", includeFile, err))
	}
	return append(notes, p.copyIn(ctx, wanted, m, mark)...)
}

// wanted is the files that the lists in the checkout at top name, and whether it has a list.
func (w Workspace) wanted(ctx context.Context, git gitops.Git, top string) (wanted, notes []string, listed bool) {
	for _, folder := range slices.Compact([]string{"", w.Subfolder}) {
		list := filepath.Join(top, folder, includeFile)
		patterns, err := readList(list)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		var files []string
		if listed = true; err == nil {
			files, err = git.IgnoredMatching(ctx, filepath.ToSlash(folder), patterns, w.Base.SHA)
		}
		if wanted = append(wanted, files...); err != nil {
			notes = append(notes, fmt.Sprintf("Nothing was copied for %s: %v", list, err))
		}
	}
	return wanted, notes, listed
}

// withoutHome drops what lies in a home that is inside the checkout: those are other sessions' files.
func withoutHome(files []string, top string, home state.Home) []string {
	for _, dir := range []string{home.State, home.Workspaces} {
		if inner, inside := state.Within(top, state.Resolved(dir)); inside {
			files = slices.DeleteFunc(files, func(file string) bool { return strings.HasPrefix(file, filepath.ToSlash(inner)+"/") })
		}
	}
	return files
}

// readList gives a list's patterns in the encoding and with the line ends that Git reads.
func readList(path string) (string, error) {
	list, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer list.Close()
	patterns, err := io.ReadAll(io.LimitReader(transform.NewReader(list, unicode.BOMOverride(transform.Nop)), maxIncludeSize+1))
	if len(patterns) > maxIncludeSize {
		return "", errors.New("it is larger than 1 MB")
	}
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(patterns)), err
}

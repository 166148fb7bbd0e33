package gitops

import (
	"context"
	"slices"
	"strings"
)

// Written lists what the commits that only head has put at each path, the newest first. A merge's own changes are left out.
func (g Git) Written(ctx context.Context, head SHA, others ...SHA) (entries []IndexEntry, err error) {
	args := []string{"log", "--format=", "--raw", "-z", "--no-abbrev", "--no-renames", "--no-show-signature", "--ignore-submodules=none", string(head), "--not"}
	out, err := g.offline().run(ctx, slices.Concat(args, names(others), []string{"--"})...)
	for change := range slices.Chunk(splitNUL(out), 2) {
		if facts := strings.Fields(change[0]); len(change) == 2 && len(facts) == 5 && facts[4] != "D" {
			entries = append(entries, IndexEntry{Path: change[1], Mode: facts[1], Object: SHA(facts[3])})
		}
	}
	return entries, err
}

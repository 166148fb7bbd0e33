package gitops

import (
	"context"
	"slices"
	"strings"
)

// Written lists what the commits that only head has put at each path, the newest first. A merge's own changes are left out.
func (g Git) Written(ctx context.Context, head SHA, others ...SHA) ([]IndexEntry, error) {
	return g.written(ctx, "--diff-merges=off", head, others)
}

// WrittenWithMerges also lists what a merge has and none of its parents had.
func (g Git) WrittenWithMerges(ctx context.Context, head SHA, others ...SHA) ([]IndexEntry, error) {
	return g.written(ctx, "--diff-merges=combined", head, others)
}

func (g Git) written(ctx context.Context, merges string, head SHA, others []SHA) (entries []IndexEntry, err error) {
	args := []string{"log", merges, "--format=", "--raw", "-z", "--no-abbrev", "--no-renames", "--no-show-signature", "--ignore-submodules=none", string(head), "--not"}
	out, err := g.offline().run(ctx, slices.Concat(args, names(others), []string{"--"})...)
	words := slices.DeleteFunc(splitNUL(out), func(word string) bool { return word == "" }) // a merge begins with one
	for change := range slices.Chunk(words, 2) {
		// The modes of each parent and of the commit, their objects, and the status.
		facts, parents := strings.Fields(change[0]), strings.Count(change[0], ":")
		if len(change) == 2 && len(facts) == 2*parents+3 && facts[parents] != "000000" {
			entries = append(entries, IndexEntry{Path: change[1], Mode: facts[parents], Object: SHA(facts[2*parents+1])})
		}
	}
	return entries, err
}

package cleanup

import (
	"context"
	"path"
	"path/filepath"
	"slices"

	"multichat/engine/state"
)

// Build output and caches, which a tool can make again. docs/cleanup.md has this list.
var (
	outputFolders = []string{
		"node_modules", ".next", ".nuxt", ".svelte-kit", ".turbo", ".parcel-cache", ".gradle", ".cxx", ".dart_tool",
		"__pycache__", ".venv", ".tox", ".pytest_cache", ".mypy_cache", ".ruff_cache",
	}
	// These are plain words too, which may mean something else in a folder of data.
	outputWords = []string{"build", "dist", "target", "coverage", "venv", ".cache", "obj", "bin"}
	outputFiles = []string{"*.pyc", "*.o", "*.class", "*.tsbuildinfo", ".eslintcache", ".DS_Store", "Thumbs.db"}
)

func isOutputFile(name string) bool {
	return slices.ContainsFunc(outputFiles, func(pattern string) bool {
		matches, _ := path.Match(pattern, name)
		return matches
	})
}

// isOutputFolder takes a plain word only where the project ignores all that is in
// that very folder, and not in the one above it.
func (c *checkout) isOutputFolder(ctx context.Context, dir string) (bool, error) {
	name := path.Base(dir)
	if !slices.Contains(outputWords, name) {
		return slices.Contains(outputFolders, name), nil
	}
	if name == "bin" && !state.Exists(filepath.Join(c.dir, path.Dir(dir), "obj")) { // outside .NET it may hold scripts
		return false, nil
	}
	const anyName = "any-name"
	inside := path.Join(dir, anyName)
	ignored, err := c.git.Ignored(ctx, []string{inside, path.Join(path.Dir(dir), anyName)})
	return slices.Equal(ignored, []string{inside}), err
}

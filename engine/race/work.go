package race

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode"

	"multichat/gitops"
)

// namedPaths is how many paths a record keeps of one list.
const namedPaths = 20

// WorkOf sums changes up.
func (r Record) WorkOf(tree gitops.SHA, size gitops.Size, changes map[string]gitops.Change) Work {
	if len(changes) == 0 {
		return Work{Tree: tree}
	}
	paths, sum := slices.Sorted(maps.Keys(changes)), sha256.New()
	for _, file := range paths {
		fmt.Fprintf(sum, "%q %v\n", file, changes[file])
	}
	existing, _ := r.TestChanges(changes)
	tests := slices.Sorted(maps.Keys(existing))
	return Work{
		Size: size, Tree: tree, Sum: Sum(fmt.Sprintf("%.16x", sum.Sum(nil))),
		Scripts: slices.DeleteFunc(slices.Clone(paths), func(file string) bool {
			return !isOneOf(path.Ext(file), ".sh .bash .ps1 .bat .cmd") || !r.checkNames(file)
		}),
		Paths: paths[:min(len(paths), namedPaths)], Tests: tests[:min(len(tests), namedPaths)],
	}
}

// checkNames reports whether the check's command has a file's path in it.
func (r Record) checkNames(file string) bool {
	words := strings.FieldsFunc(strings.ReplaceAll(r.Check.Command, `\`, "/"), func(c rune) bool { return unicode.IsSpace(c) || strings.ContainsRune(`"';&|():=`, c) })
	return slices.ContainsFunc(words, func(word string) bool { return path.Join(r.folder(), word) == file })
}

// folder is where the check runs, from the repository's root.
func (r Record) folder() string { return strings.ReplaceAll(r.Project.Subfolder, `\`, "/") }

// TestChanges gives the changes to the base's tests, and all that must be undone to have just those: a new test
// may need what was added to an old one, or switch that off. One that the check names has to stay.
func (r Record) TestChanges(changes map[string]gitops.Change) (existing, all map[string]gitops.Change) {
	existing, all = map[string]gitops.Change{}, map[string]gitops.Change{}
	own := r.folder() + "/" // a project that lies in tests/ is not all tests
	for file, change := range changes {
		switch {
		case !IsTest(strings.TrimPrefix(file, own)):
		case change.Old != gitops.Version{}:
			existing[file], all[file] = change, change
		case !r.checkNames(file):
			all[file] = change
		}
	}
	return existing, all
}

// IsTest reports whether the usual conventions name a file as a test, or as a test's data, by its name or its folder.
func IsTest(file string) bool {
	folders, name := path.Split(file)
	for folder := range strings.SplitSeq(folders, "/") {
		if isOneOf(strings.ToLower(folder), "spec specs t e2e cypress testdata __snapshots__ __mocks__ __fixtures__") || namesTests(wordsOf(folder)) {
			return true
		}
	}
	ending := strings.ToLower(strings.TrimPrefix(path.Ext(name), "."))
	stem := strings.TrimSuffix(name, path.Ext(name))
	words := wordsOf(stem)
	switch {
	case len(words) == 0:
		return false
	case namesTests(words), isOneOf(ending, "t bats feature snap robot golden"), name == "conftest.py":
		return true
	case isOneOf(strings.ToLower(path.Ext(stem)), ".spec .cy .e2e .e2e-spec"):
		return isOneOf(ending, "js jsx ts tsx mjs cjs mts cts vue svelte coffee")
	case words[len(words)-1] == "spec": // elsewhere it is as often a specification
		return isOneOf(ending, "rb lua cr js ts scala groovy kt hs swift php sh")
	}
	return strings.HasSuffix(stem, "IT") && len(words) > 1 && isOneOf(ending, "java kt scala groovy")
}

func namesTests(words []string) bool {
	const names = "test tests unittest unittests testsuite"
	return len(words) > 0 && (isOneOf(words[0], names) || isOneOf(words[len(words)-1], names))
}

func isOneOf(word, list string) bool { return slices.Contains(strings.Fields(list), word) }

// wordsOf parts a name at its punctuation and before its capitals, so that "latest" holds no "test".
func wordsOf(name string) []string {
	var parted strings.Builder
	letters := []rune(name)
	for i, r := range letters {
		if i > 0 && unicode.IsUpper(r) && (unicode.IsLower(letters[i-1]) || i+1 < len(letters) && unicode.IsLower(letters[i+1])) {
			parted.WriteByte(' ')
		}
		parted.WriteRune(unicode.ToLower(r))
	}
	return strings.FieldsFunc(parted.String(), func(r rune) bool { return !unicode.IsLetter(r) })
}

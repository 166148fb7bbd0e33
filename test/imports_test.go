// Package test holds the rules of the whole repository. The end-to-end stories
// are in its folders.
package test

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"
)

// layers is the order of imports, lowest first. A package may import only from
// layers below its own, so that two in one layer know nothing of each other.
var layers = [][]string{
	{"locks", "gitops"},
	{"engine/fault", "engine/plain", "engine/jsonc", "engine/watch"},
	{"engine/state"},
	{"engine/environ"},
	{"engine/config"},
	{"engine/proc"},
	{"engine/adb", "engine/agent", "engine/classify", "engine/review/advance", "engine/review/intake"},
	{"engine/workspace", "engine/propose"},
	{"engine/forecast"},
	{"engine/session"},
	{"engine/lease"},
	{"engine/resource"},
	{"engine/host", "engine/terminal/screen"},
	{"engine/shell", "engine/terminal", "engine/room"},
	{"engine/cleanup", "engine/chathost"},
	{"engine/review", "engine/check"},
	{"engine/landing", "engine/race"},
	{"engine"},
	{"engine/racing"},
	{"engine/ops"},
	{"remote/llm", "remote/llm/hostpatch", "remote/commander", "remote/update", "remote/install"},
	{"remote/restricted", "remote/install/doctor"},
	{"remote"},
	{"remote/api"},
	{"tui/theme"},
	{"tui/markdown"},
	{"tui/kit"},
	{"tui/pane"},
	{"tui/review"},
	{"tui/sessions", "tui/locks", "tui/cleanup", "tui/rooms", "tui/races", "tui/backends", "tui/access", "tui/updates"},
	{"tui"},
	{"tui/cli"},
	{".", "scripts/release"},
}

func layer(pkg string) int {
	return slices.IndexFunc(layers, func(names []string) bool { return slices.Contains(names, pkg) })
}

func TestImportsRunOneWay(t *testing.T) {
	for _, breach := range breaches(t, os.DirFS("..")) {
		t.Error(breach)
	}
}

func TestEachKindOfBreachIsFound(t *testing.T) {
	for _, c := range []struct{ file, code, want string }{
		{"engine/session/a.go", `import "multichat/engine"`, "not below"},
		{"engine/shell/a_windows.go", `import "multichat/engine/terminal"`, "not below"},
		{"tui/a.go", `import "multichat/test/rig"`, "not below"},
		{"engine/novel/a.go", ``, "no layer"},
		{"engine/cleanup/a.go", `import "github.com/go-git/go-git/v5"`, "only gitops"},
		{"engine/a.go", `import "github.com/fsnotify/fsnotify"`, "only engine/watch"},
		{"tui/rooms/a.go", `import "multichat/tui/backends"`, "not below"},
		{"tui/kit/a.go", `import "multichat/engine/session"`, "knows no engine"},
		{"tui/cli/a.go", `import "multichat/engine"`, "out of a face's reach"},
		{"remote/api/a.go", "import s \"multichat/engine/session\"\nvar store = s.NewStore(nil)", "out of a face's reach"},
		{"tui/a.go", "import \"multichat/engine/room\"\nvar store *room.Store", "out of a face's reach"},
		{"tui/a.go", `var c = exec.CommandContext(ctx, "git", "status")`, "only gitops"},
		{"tui/a_test.go", `import "charm.land/lipgloss/v2/compat"`, "queries the terminal"},
		{"tui/a.go", `import "github.com/charmbracelet/bubbletea"`, "queries the terminal"},
	} {
		found := breaches(t, fstest.MapFS{c.file: {Data: []byte("package p\n" + c.code)}})
		if len(found) != 1 || !strings.Contains(found[0], c.want) {
			t.Errorf("%s with %s gives %q, want one breach with %q", c.file, c.code, found, c.want)
		}
	}
}

// breaches parses the files itself, so that those of every system are judged.
func breaches(t *testing.T, tree fs.FS) []string {
	var found []string
	err := fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != "." && (entry.Name() == "testdata" || entry.Name()[0] == '.'):
			return fs.SkipDir
		case path.Ext(name) != ".go":
			return nil
		}
		code, err := fs.ReadFile(tree, name)
		if err != nil {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, code, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		for _, breach := range judge(name, file) {
			found = append(found, name+": "+breach)
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return found
}

var terminalQueriers = []string{"charm.land/lipgloss/v2/compat", "github.com/charmbracelet/lipgloss", "github.com/charmbracelet/bubbletea"}

func judge(name string, file *ast.File) (found []string) {
	pkg := path.Dir(name)
	shipped := !strings.HasSuffix(name, "_test.go") && !strings.HasPrefix(name, "test/")
	if shipped && layer(pkg) < 0 {
		return []string{"its package has no layer: add it to test/imports_test.go"}
	}
	for _, spec := range file.Imports {
		imported, _ := strconv.Unquote(spec.Path.Value)
		own, isOwn := strings.CutPrefix(imported, "multichat/")
		switch {
		case slices.Contains(terminalQueriers, imported):
			found = append(found, imported+" queries the terminal as it loads, which stalls every command")
		case shipped && isOwn && (layer(own) < 0 || layer(own) >= layer(pkg)):
			found = append(found, fmt.Sprintf("%s is not below %s", own, pkg))
		case shipped && pkg != "gitops" && strings.HasPrefix(imported, "github.com/go-git/"):
			found = append(found, "only gitops may import go-git")
		case shipped && pkg != "engine/watch" && imported == "github.com/fsnotify/fsnotify":
			found = append(found, "only engine/watch may import fsnotify, which is easy to stall on Windows")
		}
	}
	if shipped && (strings.HasPrefix(name, "tui/") || pkg == "remote/api") {
		found = append(found, reaches(pkg, file)...)
	}
	if shipped && pkg != "gitops" && runsGit(file) {
		found = append(found, "only gitops may run git")
	}
	return found
}

func runsGit(file *ast.File) bool {
	for node := range ast.Preorder(file) {
		call, ok := node.(*ast.CallExpr)
		if !ok {
			continue
		}
		function, ok := call.Fun.(*ast.SelectorExpr)
		if !ok || !slices.Contains([]string{"Command", "CommandContext", "StartProcess"}, function.Sel.Name) {
			continue
		}
		for _, arg := range call.Args {
			if text, ok := arg.(*ast.BasicLit); ok && (text.Value == `"git"` || text.Value == `"git.exe"`) {
				return true
			}
		}
	}
	return false
}

// reaches finds where a face goes round package ops. Of the engine's parts it may name the
// values that operations take and give, and neither a function nor a type that does work.
func reaches(pkg string, file *ast.File) (found []string) {
	free := []string{"engine/fault", "engine/plain"}
	working := []string{"Store", "Owner", "Broker", "Cleaner", "Reviewer", "Host", "JobTable", "Spares", "File", "Table"}
	for _, spec := range file.Imports {
		imported, _ := strconv.Unquote(spec.Path.Value)
		own, _ := strings.CutPrefix(imported, "multichat/")
		name := path.Base(own)
		if spec.Name != nil {
			name = spec.Name.Name
		}
		switch {
		case own == imported || strings.HasPrefix(own, "tui") || slices.Contains(free, own):
		case slices.Contains([]string{"tui/kit", "tui/theme", "tui/markdown"}, pkg):
			found = append(found, "the widget kit knows no engine, so it cannot import "+own)
		case own == "engine" || own == "engine/state":
			found = append(found, own+" is out of a face's reach")
		case own == "engine/ops" || own == "engine/proc" || strings.HasPrefix(own, "remote"):
		default:
			for node := range ast.Preorder(file) {
				use, ok := node.(*ast.SelectorExpr)
				if !ok || fmt.Sprint(use.X) != name {
					continue
				}
				isFunction := slices.Contains(functionsOf(own), use.Sel.Name) && (own != "engine/config" || use.Sel.Name == "NewFile") // its others are pure
				if isFunction || slices.Contains(working, use.Sel.Name) {
					found = append(found, name+"."+use.Sel.Name+" is out of a face's reach: make it an operation")
				}
			}
		}
	}
	return found
}

func functionsOf(pkg string) (names []string) {
	files, _ := filepath.Glob(filepath.Join("..", pkg, "*.go"))
	for _, file := range files {
		code, _ := os.ReadFile(file)
		for _, match := range function.FindAllSubmatch(code, -1) {
			names = append(names, string(match[1]))
		}
	}
	return names
}

var function = regexp.MustCompile(`(?m)^func (\w+)`)

// Package hostpatch changes a LibreChat checkout so that it can serve as a
// librechat-native backend. The whole change is in one file, which is replaced
// in one rename: that is what makes it all or nothing, even across a kill.
package hostpatch

import (
	_ "embed"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"multichat/engine/fault"
	"multichat/engine/state"
)

// Controller is the file that is changed, from the checkout's root.
const Controller = "api/server/controllers/agents/responses.js"

const (
	opening = "\n// multichat: begin. multichat librechat patch --undo takes this out again.\n"
	closing = "// multichat: end\n"
	maxSize = 4 << 20
)

//go:embed hooks.js
var hooks string

// An edit routes an expression through the hooks. It must be found exactly count times.
type edit struct {
	stock, patched string
	count          int
}

func edits() []edit {
	const merged = "[...previousMessages, ...inputMessages]"
	return []edit{
		{"const allMessages = " + merged, "const multichat = multichatTurn(req, res, request, conversationId, primaryConfig), allMessages = multichat.messages(" + merged + ")", 1},
		{"await createRun(", "await multichat.run(createRun)(", 2},
		{"= buildAggregatedResponse(", "= multichat.response(buildAggregatedResponse)(", 1},
	}
}

// Result is what became of a checkout.
type Result struct {
	File    string `json:"file"`
	Patched bool   `json:"patched"`
	Changed bool   `json:"changed"`
	Needed  bool   `json:"needed"` // false if the stock server serves librechat-native
}

// Apply patches the checkout in dir if it needs that, or brings an earlier patch up to date.
func Apply(dir string) (Result, error) { return rewrite(dir, true) }

// Undo takes the patch out.
func Undo(dir string) (Result, error) { return rewrite(dir, false) }

func rewrite(dir string, wanted bool) (Result, error) {
	path, err := filepath.EvalSymlinks(filepath.Join(dir, filepath.FromSlash(Controller)))
	if errors.Is(err, fs.ErrNotExist) {
		return Result{}, fault.Invalid("LIBRECHAT_NOT_FOUND", "%s has no %s", dir, Controller).
			Next("Name the root of a LibreChat checkout, v0.8.3 or later.")
	}
	if err != nil {
		return Result{}, err
	}
	info, err := os.Stat(path)
	if err != nil {
		return Result{}, err
	}
	if !info.Mode().IsRegular() || info.Size() > maxSize {
		return Result{}, unrecognised("it is not a source file of a likely size")
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return Result{}, err
	}
	source, err := withoutPatch(string(data))
	needed := !continuesResponses(source)
	if err == nil && wanted && needed {
		source, err = withPatch(source)
	}
	if err != nil {
		return Result{}, err
	}
	result := Result{File: path, Patched: wanted && needed, Changed: source != string(data), Needed: needed}
	if !result.Changed {
		return result, nil
	}
	if err := replace(path, source, info.Mode().Perm()); err != nil {
		return Result{}, fault.Failed("PATCH_FAILED", "cannot write %s: %w", path, err).Next("Check the folder's permissions. Nothing was changed.")
	}
	return result, nil
}

// replace sets the mode before the rename, since a container reads the file as another user.
func replace(path, source string, mode fs.FileMode) error {
	draft, err := os.CreateTemp(filepath.Dir(path), ".multichat-*")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(draft.Name()) }()
	_, err = draft.WriteString(source)
	if err := errors.Join(err, draft.Sync(), draft.Close(), os.Chmod(draft.Name(), mode)); err != nil {
		return err
	}
	return state.Rename(draft.Name(), path)
}

// inLineEndsOf spells text as source does. This binary may itself have been built from a CRLF checkout.
func inLineEndsOf(source, text string) string {
	text = strings.ReplaceAll(text, "\r\n", "\n")
	if first, _, _ := strings.Cut(source, "\n"); strings.HasSuffix(first, "\r") {
		return strings.ReplaceAll(text, "\n", "\r\n")
	}
	return text
}

// continuesResponses is whether a controller hands tools back, and finds a
// conversation from the ID of one of its responses.
func continuesResponses(source string) bool {
	return strings.Contains(source, "createClientToolHandoff(") &&
		(strings.Contains(source, "resolveContinuation(") || strings.Contains(source, "resolveResponseContinuation("))
}

func withPatch(source string) (string, error) {
	if strings.Contains(strings.ToLower(source), "x-librechat-conversation-id") {
		return "", unrecognised("something else has already made it send the conversation header")
	}
	// What the hooks use has to be declared, and in this order.
	rest := source
	for _, name := range []string{"uuidv4 }", "EModelEndpoint", "const db =", "const request =", "const conversationId =", "const primaryConfig =", "const allMessages =", "module.exports ="} {
		var found bool
		if _, rest, found = strings.Cut(rest, name); !found {
			return "", unrecognised("%q is not where it is expected", name)
		}
	}
	if !strings.Contains(source, "const createResponse =") {
		return "", unrecognised("it has no createResponse")
	}
	for _, edit := range edits() {
		if count := strings.Count(source, edit.stock); count != edit.count {
			return "", unrecognised("it has %d of %q, and %d were expected", count, edit.stock, edit.count)
		}
		source = strings.ReplaceAll(source, edit.stock, edit.patched)
	}
	return source + inLineEndsOf(source, opening+hooks+closing), nil
}

func withoutPatch(source string) (string, error) {
	before, rest, opened := strings.Cut(source, inLineEndsOf(source, opening))
	_, after, closed := strings.Cut(rest, inLineEndsOf(source, closing))
	if opened && closed {
		source = before + after
		for _, edit := range edits() {
			source = strings.ReplaceAll(source, edit.patched, edit.stock)
		}
	}
	for _, trace := range []string{"multichatTurn", "multichat.run", "multichat.response", "multichat.messages", "// multichat:"} {
		if strings.Contains(source, trace) {
			return "", fault.Invalid("LIBRECHAT_UNRECOGNISED", "the patch in %s has been edited since it was applied", Controller).
				Next("Put the file back with Git, then patch it again. Nothing was changed.")
		}
	}
	return source, nil
}

func unrecognised(format string, args ...any) error {
	return fault.Invalid("LIBRECHAT_UNRECOGNISED", Controller+" is not source that the patch knows: "+format, args...).
		Next("It was written for LibreChat v0.8.3 to v0.8.9. Use one of those, or the kind librechat-compat. Nothing was changed.")
}

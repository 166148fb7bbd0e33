package ops

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"multichat/engine"
	"multichat/engine/fault"
	"multichat/engine/plain"
	"multichat/engine/room"
	"multichat/engine/state"
	"multichat/gitops"
)

// Attaching is what goes with a prompt.
type Attaching struct {
	Files  []string `json:"files,omitempty" flag:"file" short:"f" help:"attach the text or image at <PATH>; - is standard input" jsonschema:"Paths of text files or images on the server's machine. It needs --allow-commands."`
	Diff   *string  `json:"diff,omitempty" help:"attach the work of this <SESSION>, as multichat diff gives it" jsonschema:"A session whose work is attached, as get_diff gives it."`
	Inline []Inline `json:"attachments,omitempty" flag:"-" jsonschema:"Texts or images to attach, given here."`
	// Stdin is what the path "-" reads. Only a caller that has one may name a pipe: a server would hang on it.
	Stdin io.Reader `json:"-"`
}

// Inline is an attachment with its content.
type Inline struct {
	Name   string `json:"name" jsonschema:"What the model sees it as, such as notes.txt."`
	Text   string `json:"text,omitempty"`
	Base64 string `json:"base64,omitempty" jsonschema:"In place of text: the bytes of a PNG, JPEG, GIF or WebP image."`
}

// stdinName is what piped input is attached as.
const stdinName = "stdin"

// read gives all of them, or refuses at the first that cannot go.
func (in Attaching) read(ctx context.Context, e *engine.Engine) (files []room.File, err error) {
	add := func(file room.File, err error) error {
		files = append(files, file)
		return cmp.Or(err, room.CheckFiles(files))
	}
	for _, path := range in.Files {
		if err := room.NeedCommands(ctx, "attaching a file by its path"); err != nil {
			return nil, err
		}
		if err := add(in.readPath(path)); err != nil {
			return nil, err
		}
	}
	for _, inline := range in.Inline {
		if err := add(inline.read()); err != nil {
			return nil, err
		}
	}
	if in.Diff != nil {
		err = add(readDiff(ctx, e, *in.Diff))
	}
	return files, err
}

func (in Attaching) readPath(typed string) (room.File, error) {
	if typed == "-" && in.Stdin != nil {
		file, err := room.ReadFile(stdinName, in.Stdin)
		if err == nil && file.Size == 0 {
			err = nothingToAttach("standard input is empty")
		}
		return file, err
	}
	path := state.TypedPath(typed)
	info, err := os.Stat(path)
	switch {
	case typed == "":
		return room.File{}, fault.Invalid("USAGE", "the path of a file to attach is empty").Next("Give a path, or leave it out.")
	case errors.Is(err, fs.ErrNotExist):
		return room.File{}, room.Unreadable(typed, errors.New("there is no such file"))
	case err != nil:
		return room.File{}, room.Unreadable(typed, errors.Unwrap(err))
	case info.IsDir():
		return room.File{}, room.Unreadable(typed, errors.New("it is a folder")).Next("Attach each file that matters, or a session's diff.")
	case !state.HoldsBytes(info.Mode()) && (in.Stdin == nil || info.Mode()&fs.ModeNamedPipe == 0):
		return room.File{}, room.Unreadable(typed, errors.New("it is a device, pipe or socket, and not a file"))
	}
	file, err := os.Open(path)
	if err != nil {
		return room.File{}, room.Unreadable(typed, errors.Unwrap(err))
	}
	defer file.Close()
	name := filepath.Clean(path)
	if !filepath.IsLocal(name) { // where the user keeps things is nothing to a model
		name = filepath.Base(name)
	}
	return room.ReadFile(filepath.ToSlash(name), file)
}

func (in Inline) read() (room.File, error) {
	if in.Base64 == "" {
		return room.ReadFile(in.Name, strings.NewReader(in.Text))
	}
	data, err := base64.StdEncoding.DecodeString(in.Base64)
	if err != nil || in.Text != "" {
		return room.File{}, fault.Invalid("USAGE", "an attachment has both text and base64, or base64 that is not valid").
			Next("Give one of them, and base64 with no data: prefix.")
	}
	return room.ReadFile(in.Name, bytes.NewReader(data))
}

func readDiff(ctx context.Context, e *engine.Engine, session string) (room.File, error) {
	id, err := e.Sessions.Identify(session)
	if err != nil {
		return room.File{}, err
	}
	w := plain.Window{Size: room.MaxAttachedText}
	switch err := e.Review.Diff(ctx, id, &w, gitops.ReadablePatch); {
	case w.Full():
		return room.File{}, room.TooMuchText("the diff of " + string(id))
	case err != nil:
		return room.File{}, err
	case len(w.Seen) == 0:
		return room.File{}, nothingToAttach(string(id) + " has changed nothing")
	}
	// One file in an old encoding must not keep the rest of the work from being read.
	patch := strings.ReplaceAll(strings.ToValidUTF8(string(w.Seen), "\uFFFD"), "\x00", "\uFFFD")
	return room.ReadFile(string(id)+".diff", strings.NewReader(patch))
}

func nothingToAttach(why string) error {
	return fault.Invalid("ATTACHMENT_EMPTY", "there is nothing to attach: %s", why).Next("Nothing was sent.")
}

package room

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"multichat/engine/fault"
	"multichat/engine/plain"
	"multichat/engine/state"
)

// Kind is what an attachment is.
type Kind string

const (
	KindText  Kind = "text"
	KindImage Kind = "image"
)

// An Attachment goes with a prompt. Its content is a file in the room's folder, named
// by its sum, so that all chats and turns share one copy and records stay short.
type Attachment struct {
	Name string `json:"name"`
	Kind Kind   `json:"kind"`
	Type string `json:"type,omitempty"` // an image's, such as image/png
	Size int64  `json:"size"`           // in bytes
	Sum  string `json:"sha256"`

	// Only an export has these: a text's content, and where an image is kept.
	Text string `json:"text,omitempty"`
	Path string `json:"path,omitempty"`
}

// String is its name, kind and size.
func (a Attachment) String() string {
	return fmt.Sprintf("%s (%s, %s)", a.Name, a.Kind, plain.Bytes(a.Size))
}

func attachmentsIn(dir string) string { return filepath.Join(dir, "attachments") }

func (a Attachment) pathIn(dir string) string {
	return filepath.Join(attachmentsIn(dir), filepath.Base(a.Sum))
}

func (a Attachment) read(dir string) ([]byte, error) {
	data, err := state.ReadFile(a.pathIn(dir))
	if err != nil {
		return nil, fault.Failed("ATTACHMENT_LOST", "the room's copy of %s cannot be read: %w", a.Name, err).
			Next("Send a prompt with that file again, which puts the copy back, or clear the chat.")
	}
	return data, nil
}

// keep copies files into the room. It comes before the prompt that names them is queued.
func (h *held) keep(files []File) (kept []Attachment, err error) {
	for _, file := range files {
		if err := writeAttachment(file.pathIn(h.dir), file.data); err != nil {
			return nil, fmt.Errorf("saving %s: %w", file.Name, err)
		}
		kept = append(kept, file.Attachment)
	}
	return kept, nil
}

func writeAttachment(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return state.WriteFile(path, data)
}

// copyAttachments gives the room in another folder those that lines of a transcript name.
func (h *held) copyAttachments(lines []byte, dir string) error {
	sums, err := state.List(attachmentsIn(h.dir))
	for _, sum := range sums {
		if a := (Attachment{Name: sum, Sum: sum}); err == nil && bytes.Contains(lines, []byte(sum)) {
			var data []byte
			if data, err = a.read(h.dir); err == nil {
				err = writeAttachment(a.pathIn(dir), data)
			}
		}
	}
	return err
}

// dropUnusedAttachments removes those that no transcript and no waiting prompt names. In doubt they stay.
func (h *held) dropUnusedAttachments() {
	unused, _ := state.List(attachmentsIn(h.dir))
	if len(unused) == 0 || len(h.lost) > 0 {
		return
	}
	lanes, err := h.lanes()
	if err != nil {
		return
	}
	for _, l := range lanes {
		lines, err := state.ReadFile(string(l.transcript))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return
		}
		unused = slices.DeleteFunc(unused, func(sum string) bool {
			return bytes.Contains(lines, []byte(sum)) || slices.ContainsFunc(l.queue, func(p *prompt) bool {
				return slices.ContainsFunc(p.Attachments, func(a Attachment) bool { return a.Sum == sum })
			})
		})
	}
	for _, sum := range unused {
		_ = state.Remove(filepath.Join(attachmentsIn(h.dir), sum))
	}
}

// withAttachments is messages as a model is sent them: each text after its
// prompt, under its name and in a fence that it cannot close, and the images beside it.
func (t *turn) withAttachments(messages []Message) ([]Message, error) {
	messages = slices.Clone(messages)
	for i := range messages {
		m := &messages[i]
		if len(m.Attachments) == 0 {
			continue
		}
		var parts []string
		if m.Content != "" {
			parts = append(parts, m.Content)
		}
		for _, a := range m.Attachments {
			data, err := a.read(t.store.dir(t.room))
			if err != nil {
				return nil, err
			}
			if a.Kind == KindImage {
				m.Images = append(m.Images, Image{Type: a.Type, Data: data})
				continue
			}
			text := strings.TrimSuffix(string(data), "\n")
			fence := fenceFor(text)
			parts = append(parts, a.Name+":\n"+fence+"\n"+text+"\n"+fence)
		}
		m.Content, m.Attachments = strings.Join(parts, "\n\n"), nil
	}
	return messages, nil
}

func fenceFor(text string) string {
	longest, run := 2, 0
	for _, r := range text {
		if run++; r != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	return strings.Repeat("`", longest+1)
}

// Unfold gives a view's attachments their Text or Path, for an export. One that is lost becomes a warning.
func (s *Store) Unfold(view *View) {
	dir := s.dir(view.ID)
	view.EachPrompt(func(_ *string, attachments *[]Attachment) {
		*attachments = slices.Clone(*attachments) // a queued prompt's are shared
		for i := range *attachments {
			a := &(*attachments)[i]
			switch data, err := a.read(dir); {
			case err == nil && a.Kind == KindImage:
				a.Path = a.pathIn(dir)
			case err == nil:
				a.Text = string(data)
			default:
				if warning := fmt.Sprintf("The attachment %s is lost.", a.Name); !slices.Contains(view.Warnings, warning) {
					view.Warnings = append(view.Warnings, warning)
				}
			}
		}
	})
}

// EachPrompt visits the prompts of a view: answered, in flight and queued.
func (v *View) EachPrompt(visit func(content *string, attachments *[]Attachment)) {
	for _, chat := range v.Chats {
		lists := [][]Message{chat.Messages}
		if chat.Live != nil {
			lists = append(lists, chat.Live.Messages)
		}
		for _, messages := range lists {
			for i := range messages {
				if m := &messages[i]; m.Role == RoleUser {
					visit(&m.Content, &m.Attachments)
				}
			}
		}
		for i := range chat.Queued {
			visit(&chat.Queued[i].Content, &chat.Queued[i].Attachments)
		}
	}
}

package room

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"

	"multichat/engine/fault"
	"multichat/engine/plain"
)

// Why something cannot be attached.
const (
	CodeTooLarge    fault.Code = "ATTACHMENT_TOO_LARGE"
	codeUnsupported fault.Code = "ATTACHMENT_UNSUPPORTED"
)

// A File is what is about to be attached to a prompt.
type File struct {
	Attachment
	data []byte
}

// Content is the text, or the bytes of the image.
func (f File) Content() string { return string(f.data) }

// ReadFile reads a text or an image, and refuses anything else. It stops just past the limit.
func ReadFile(name string, from io.Reader) (File, error) {
	if name = strings.TrimSpace(name); name == "" {
		return File{}, fault.Invalid("NAME_INVALID", "an attachment has no name").Next("Give it one, such as notes.txt.")
	}
	name = clip(plain.Line(name), maxFileName)
	data, err := io.ReadAll(io.LimitReader(from, MaxImage+1))
	if err != nil {
		return File{}, Unreadable(name, err)
	}
	file := File{Attachment: Attachment{Name: name, Kind: KindText}}
	switch format := http.DetectContentType(data); {
	case slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp"}, format):
		if file.Kind, file.Type = KindImage, format; len(data) > MaxImage {
			return File{}, fault.Invalid(CodeTooLarge, "the image %s is larger than %d MiB", name, MaxImage>>20).Next("Scale it down. Nothing was sent.")
		}
	case format == "application/pdf":
		return File{}, fault.Invalid(codeUnsupported, "%s is a PDF, and only text and images can be attached", name).
			Next("Pipe its text in, as with: pdftotext FILE - | multichat ...")
	default:
		if data, err = cleanText(name, data); err != nil {
			return File{}, err
		}
	}
	file.Size, file.Sum, file.data = int64(len(data)), fmt.Sprintf("%x", sha256.Sum256(data)), data
	return file, nil
}

// Unreadable is the refusal of a file that could not be read.
func Unreadable(name string, cause error) *fault.Error {
	return fault.Invalid("ATTACHMENT_UNREADABLE", "%s cannot be attached: %w", name, cause).Next("Check the path. Nothing was sent.")
}

func cleanText(name string, data []byte) ([]byte, error) {
	text := bytes.ReplaceAll(plain.WithoutBOM(data), []byte("\r\n"), []byte("\n"))
	switch {
	case bytes.IndexByte(text, 0) >= 0:
		return nil, fault.Invalid(codeUnsupported, "%s is binary, and only text and images can be attached", name).
			Next("Text is UTF-8, or UTF-16 with a byte order mark. An image is PNG, JPEG, GIF or WebP.")
	case len(data) > MaxImage || len(text) > MaxAttachedText:
		return nil, TooMuchText(name)
	case !utf8.Valid(text):
		line := 1 + slices.IndexFunc(bytes.Split(text, []byte("\n")), func(line []byte) bool { return !utf8.Valid(line) })
		return nil, fault.Invalid(codeUnsupported, "%s is binary, or text that is not UTF-8 (see its line %d)", name, line).
			Next("Save it as UTF-8, or convert it, as with: iconv -f WINDOWS-1252 -t UTF-8")
	}
	return text, nil
}

// TooMuchText is the refusal of text that is past the limit.
func TooMuchText(what string) error {
	return fault.Invalid(CodeTooLarge, "%s is larger than %d MiB, which is the most text for one prompt", what, MaxAttachedText>>20).
		Next("Attach only the part that matters. Nothing was sent.")
}

// CheckFiles holds all that goes with one prompt to the limits.
func CheckFiles(files []File) error {
	size := map[Kind]int64{}
	for _, file := range files {
		size[file.Kind] += file.Size
	}
	switch {
	case len(files) > MaxAttachments:
		return fault.Invalid(CodeTooLarge, "a prompt takes at most %d attachments", MaxAttachments).Next("Attach fewer, or pipe them in as one text. Nothing was sent.")
	case size[KindText] > MaxAttachedText:
		return TooMuchText("the attached text")
	case size[KindImage] > MaxAttachedImages:
		return fault.Invalid(CodeTooLarge, "the images are larger than %d MiB in all", MaxAttachedImages>>20).Next("Attach fewer, or scale them down. Nothing was sent.")
	}
	return nil
}

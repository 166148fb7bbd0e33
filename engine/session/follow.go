package session

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"time"

	"multichat/engine/watch"
)

// WholeLog is a size that takes in all that a log keeps.
const WholeLog = 4 * segmentSize

// Tail returns at most the last size bytes of the log at path, from the start of a line.
func Tail(path string, size int64) ([]byte, error) { return (&logReader{path: path}).tail(size) }

// Follow writes the Tail of one of a session's logs to out, and then what is added, until the session or ctx ends.
func (s *Store) Follow(ctx context.Context, id ID, path string, size int64, out io.Writer) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		_ = s.Await(ctx, id)
		cancel()
	}()
	folder := watch.New(func(watch.Change) bool { return true })
	defer folder.Close()
	folder.Add(s.Folder(id))
	reader := &logReader{path: path}
	data, err := reader.tail(size)
	for ended := false; err == nil; data, err = reader.more() {
		if _, err := out.Write(data); err != nil || ended {
			return err
		}
		select {
		case <-folder.Changed:
		case <-time.After(time.Second / 2): // Windows reports a write only once it is flushed
		case <-ctx.Done():
			ended = true
		}
	}
	return err
}

// A logReader keeps no file open, which on Windows would block a rotation.
type logReader struct {
	path   string
	file   fs.FileInfo // the segment that offset is in
	offset int64
}

func (r *logReader) tail(size int64) ([]byte, error) {
	data, info, err := readFrom(r.path, func(info fs.FileInfo) int64 { return max(info.Size()-size-1, 0) })
	if err != nil || info == nil {
		return nil, err
	}
	r.file, r.offset = info, info.Size()
	if missing := size + 1 - int64(len(data)); missing > 0 {
		older, _, _ := readFrom(olderSegment(r.path), func(info fs.FileInfo) int64 { return max(info.Size()-missing, 0) })
		data = append(older, data...)
	}
	if int64(len(data)) > size {
		data = data[max(bytes.IndexByte(data[:len(data)-1], '\n'), 0)+1:]
	}
	return data, nil
}

func (r *logReader) more() ([]byte, error) {
	rotated := false
	resume := func(info fs.FileInfo) int64 {
		if r.file != nil && os.SameFile(r.file, info) && r.offset <= info.Size() {
			return r.offset
		}
		rotated = r.file != nil
		return 0
	}
	data, info, err := readFrom(r.path, resume)
	if err != nil || info == nil {
		return nil, err
	}
	if rotated {
		older, _, _ := readFrom(olderSegment(r.path), resume)
		data = append(older, data...)
	}
	r.file, r.offset = info, info.Size()
	return data, nil
}

// readFrom reads a file from an offset up to the size in the returned info,
// which is nil if there is no such file.
func readFrom(path string, offset func(fs.FileInfo) int64) ([]byte, fs.FileInfo, error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil, nil
	}
	if err != nil {
		return nil, nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, nil, err
	}
	start := offset(info)
	data, err := io.ReadAll(io.NewSectionReader(file, start, info.Size()-start))
	return data, info, err
}

package session

import (
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"

	"multichat/engine/state"
)

// segmentSize caps a log at twice this: the file, and the one before it.
const segmentSize = 8 << 20

// LogPath is the newest part of a session's log.
func (s *Store) LogPath(id ID) string { return filepath.Join(s.Folder(id), "output.log") }

func olderSegment(path string) string { return path + ".1" }

// Log is a file that keeps only the most recent output.
type Log struct {
	path string

	mu   sync.Mutex
	file *os.File
	size int64

	written atomic.Pointer[func()]
}

// OnWrite has tell called after each write.
func (l *Log) OnWrite(tell func()) { l.written.Store(&tell) }

// OpenLog appends to the log at path.
func OpenLog(path string) (*Log, error) {
	log := &Log{path: path}
	return log, log.open(os.O_APPEND)
}

// NewLog begins the log at path afresh.
func NewLog(path string) (*Log, error) {
	_ = state.Remove(olderSegment(path)) // it would only be shown before the new one
	log := &Log{path: path}
	return log, log.open(os.O_TRUNC)
}

func (l *Log) open(flag int) (err error) {
	if l.file, err = os.OpenFile(l.path, os.O_WRONLY|os.O_CREATE|flag, 0o600); err != nil {
		return err
	}
	info, err := l.file.Stat()
	if err == nil {
		l.size = info.Size()
	}
	return err
}

// Path is the log's newest part.
func (l *Log) Path() string { return l.path }

// Write never fails: a full disk must cost the log, not the command.
func (l *Log) Write(data []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.size > 0 && l.size+int64(len(data)) > segmentSize {
		_ = l.file.Close()
		// Removed first, since some file systems flush a file that replaces another.
		_ = state.Remove(olderSegment(l.path))
		_ = state.Rename(l.path, olderSegment(l.path))
		_ = l.open(os.O_TRUNC)
	}
	n, _ := l.file.Write(data)
	l.size += int64(n)
	if tell := l.written.Load(); tell != nil {
		(*tell)()
	}
	return len(data), nil
}

// Close ends the log. Later writes are dropped.
func (l *Log) Close() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.size = 0
	return l.file.Close()
}

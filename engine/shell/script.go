package shell

import (
	"bytes"
	"errors"
	"io"
	"os"
)

// A scriptFile hands commands to a shell, one at a time.
type scriptFile struct {
	path   string
	others []string // files beside it that go when it does
}

// write does not empty the file first: ext4 answers that with a flush to disk.
func (s *scriptFile) write(text string) error {
	file, err := os.OpenFile(s.path, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Truncate(int64(len(text))), file.Close())
}

// beside writes a file that lasts as long as the script does.
func (s *scriptFile) beside(suffix, text string) (path string, err error) {
	path = s.path + suffix
	s.others = append(s.others, path)
	return path, os.WriteFile(path, []byte(text), 0o600)
}

// exitStatePath is the file that a command leaves if it ends before its time.
func (s *scriptFile) exitStatePath() string { return s.path + ".parting" }

// takeExitState reads and removes that file.
func (s *scriptFile) takeExitState() (text string, found bool) {
	data, err := os.ReadFile(s.exitStatePath())
	if err == nil {
		_ = os.Remove(s.exitStatePath())
	}
	return string(data), err == nil
}

func (s *scriptFile) remove() {
	for _, path := range append(s.others, s.path, s.exitStatePath()) {
		_ = os.Remove(path)
	}
}

// A renamer makes a shell's errors name the shell, not our script file.
type renamer struct {
	to       io.Writer
	old, new []byte
}

func (r renamer) Write(data []byte) (int, error) {
	shown := data
	if bytes.Contains(data, r.old) {
		// dash has named itself already.
		shown = bytes.ReplaceAll(data, append([]byte(": "), r.old...), []byte(":"))
		shown = bytes.ReplaceAll(shown, r.old, r.new)
	}
	_, err := r.to.Write(shown)
	return len(data), err
}

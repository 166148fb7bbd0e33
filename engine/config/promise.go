package config

import (
	"bytes"
	"fmt"

	"multichat/engine/state"
)

// TrashPromise is trashDays, for something that lies in the trash with no note of
// how long it was to stay. A file that is damaged or has been emptied cannot tell.
func (f *File) TrashPromise() (Days, bool) {
	settings, err := f.Load()
	return settings.Trash, err == nil && !f.isBlank()
}

// IsSound is false for a file that is damaged or has been emptied, and so may have lost a setting.
func (f *File) IsSound() bool {
	_, err := f.Load()
	return err == nil && !f.isBlank()
}

func (f *File) isBlank() bool {
	text, missing := state.ReadFile(f.Path())
	return missing == nil && len(bytes.TrimSpace(text)) == 0
}

// InWords is "1 day" or "14 days".
func (d Days) InWords() string {
	if d == 1 {
		return "1 day"
	}
	return fmt.Sprintf("%v days", float64(d))
}

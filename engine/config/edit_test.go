package config

import (
	"os"
	"testing"

	"multichat/engine/state"
)

func TestAnEditedEntryKeepsItsCommentsAndOwnKeys(t *testing.T) {
	dir := t.TempDir()
	defaults, err := os.ReadFile("../../config.json")
	f := NewFile(state.Home{Dir: dir, State: dir}, defaults)
	const before = `{"backends": [{
  "Name": "a", // mine
  "url": "http://127.0.0.1:1",
  "KeyEnv": "KEY",
  "owner": "me"
}]}`
	const after = `{"backends": [{
  "Name": "a", // mine
  "url": "http://127.0.0.1:2",
  "owner": "me",
  "keychain": true
}]}
`
	if err != nil || os.Mkdir(dir+"/locks", 0o700) != nil || os.WriteFile(f.Path(), []byte(before), 0o600) != nil {
		t.Fatal("cannot make the home", err)
	}
	err = EditList(t.Context(), f, "backends", func(list []Backend) ([]Backend, error) {
		list[0].URL, list[0].KeyEnv, list[0].Keychain = "http://127.0.0.1:2", "", true
		return list, nil
	})
	if got, _ := os.ReadFile(f.Path()); err != nil || string(got) != after {
		t.Errorf("got %s, %v", got, err)
	}
}

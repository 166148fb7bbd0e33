package restricted

import (
	"path/filepath"

	"multichat/engine/config"
	"multichat/engine/state"
)

// protocol is the version of all that passes between the user's multichat and
// the account's copy, which an update leaves behind.
const protocol = 1

// site is the administrator's folder for one account.
//
//	install.json   the manifest
//	program/       multichat and Desktop Commander; only the administrator writes
//	shared/        the user writes and the account reads: mirrors, and the socket
//	home/          the account's own, which the user never opens
type site struct {
	Dir     string `json:"dir"`
	Account string `json:"account"`
	ID      string `json:"id"`    // the account's UID or SID, once it exists
	Owner   string `json:"owner"` // the user's
}

// manifest is the administrator's record, which neither other party can write.
type manifest struct {
	site
	Protocol   int              `json:"protocol"`
	Home       string           `json:"home"`       // the user's MultiChat home
	Executable string           `json:"executable"` // the user's multichat
	Node       string           `json:"node"`
	Versions   []config.Version `json:"versions"` // the pinned one first
	// Intents are the steps that were begun, so any of them may need undoing.
	Intents  []stepName `json:"intents"`
	Complete bool       `json:"complete"`
}

func (s site) path(parts ...string) string { return filepath.Join(s.Dir, filepath.Join(parts...)) }

func (s site) manifestFile() string  { return s.path("install.json") }
func (s site) executable() string    { return s.path("program", "multichat"+exeSuffix) }
func (s site) home() string          { return s.path("home") }
func (s site) multichatHome() string { return s.path("home", ".multichat") }
func (s site) socket() string        { return s.path("shared", "desk", "socket") }

func (s site) mirror(key projectKey) string { return s.path("shared", "projects", string(key)+".git") }

func (s site) manifest() (m manifest, err error) {
	err = state.Read(s.manifestFile(), &m)
	return m, err
}

package config

import (
	"strings"

	"golang.org/x/mod/semver"
)

// Remote is the settings of remote access through Desktop Commander.
type Remote struct {
	RemoteVersion          Version  `json:"remoteVersion"`
	RemoteRoots            []string `json:"remoteRoots"`
	RemoteDisconnectOnLock bool     `json:"remoteDisconnectOnLock"`
	RemoteIdleDisconnect   Minutes  `json:"remoteIdleDisconnectMinutes"`
	RemotePurgeHistory     bool     `json:"remotePurgeHistoryOnDisconnect"`
}

// Version is one release of an npm package, such as 0.3.5.
type Version string

// Exact reports whether v names a single release. Whatever else npx accepts in
// its place (a tag, a range, a URL, a path) could run any code at all.
func (v Version) Exact() bool {
	return semver.Canonical("v"+string(v)) == "v"+string(v)
}

// Before reports whether v is older than other.
func (v Version) Before(other Version) bool {
	return semver.Compare("v"+string(v), "v"+string(other)) < 0
}

func (r *Remote) checkVersion() error {
	// npm takes a name that ends like an archive's for a local file.
	name := strings.ToLower(string(r.RemoteVersion))
	if !r.RemoteVersion.Exact() || strings.HasSuffix(name, ".tgz") || strings.Contains(name, ".tar") {
		return errNotAllowed
	}
	return nil
}

// RemoteFolders is remoteRoots with each leading ~ spelled out.
func (r Remote) RemoteFolders() []string {
	folders := make([]string, len(r.RemoteRoots))
	for i, root := range r.RemoteRoots {
		folders[i] = Project{Path: root}.Folder()
	}
	return folders
}

func (r *Remote) checkRoots() error {
	for _, root := range r.RemoteRoots {
		if err := (Project{Path: root}).checkPath(); err != nil {
			return err
		}
	}
	return nil
}

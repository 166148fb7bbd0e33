// Package config reads, validates and edits the settings: the shipped defaults
// with the user's config.json on top.
package config

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"multichat/locks"
)

// The range of maxSlots.
const (
	MinSlots = 2
	MaxSlots = 32
)

// Seconds, Minutes and Days are lengths of time as the file spells them.
type (
	Seconds float64
	Minutes float64
	Days    float64
)

func (s Seconds) Duration() time.Duration { return time.Duration(float64(s) * float64(time.Second)) }
func (m Minutes) Duration() time.Duration { return Seconds(m * 60).Duration() }
func (d Days) Duration() time.Duration    { return Minutes(d * 24 * 60).Duration() }

// Settings are the values in force.
type Settings struct {
	MaxSlots           int            `json:"maxSlots"`
	PortRangeStart     int            `json:"portRangeStart"`
	PortRangeCount     int            `json:"portRangeCount"`
	Refresh            Seconds        `json:"refreshSeconds"`
	MaintenanceRefresh Seconds        `json:"maintenanceRefreshSeconds"`
	HistoryRefresh     Seconds        `json:"historyRefreshSeconds"`
	HistoryLimit       int            `json:"historyLimit"`
	IdleAfter          Minutes        `json:"idleAfterMinutes"`
	AutoExpireIdle     bool           `json:"autoExpireIdleSessions"`
	CleanExpire        Minutes        `json:"cleanExpireMinutes"`
	DirtyExpire        Minutes        `json:"dirtyExpireMinutes"`
	ReplyAfter         Seconds        `json:"replyAfterSeconds"`
	StopGrace          Seconds        `json:"stopGraceSeconds"`
	CheckTimeout       Minutes        `json:"checkTimeoutMinutes"`
	DefaultLeaseTTL    Minutes        `json:"defaultLeaseTtlMinutes"`
	ResourceRules      []ResourceRule `json:"resourceRules"`
	CleanupScan        Seconds        `json:"cleanupScanSeconds"`
	AutoClean          bool           `json:"autoCleanSafeWorktrees"`
	Trash              Days           `json:"trashDays"`
	Projects           []Project      `json:"projects"`
	Agents             []Agent        `json:"agents"`
	Spares             SpareMode      `json:"spareWorktrees"`
	Backends           []Backend      `json:"backends"`
	ModelSelection     ModelSelection `json:"modelSelection"`
	PublicURL          string         `json:"publicUrl"`
	Remote
	Updates
}

// SpareMode says for which projects a checkout is kept ready.
type SpareMode string

const (
	SparesAuto SpareMode = "auto" // those that are slow to check out
	SparesOn   SpareMode = "on"
	SparesOff  SpareMode = "off"
)

// ResourceRule makes the commands that match Pattern lock the resource Name.
type ResourceRule struct {
	Name    string         `json:"name"`
	Pattern string         `json:"pattern" config:"verbatim"`
	Regexp  *regexp.Regexp `json:"-"`
}

// A key ties a name in the file to its field and to what it may hold.
type key struct {
	name    string
	field   any
	allowed string
	check   func() error
}

// errNotAllowed needs no detail: the key's allowed values say it all.
var errNotAllowed = errors.New("not allowed")

const yearInMinutes = 365 * 24 * 60

func (s *Settings) keys() []key {
	return []key{
		{"maxSlots", &s.MaxSlots, fmt.Sprintf("a whole number from %d to %d", MinSlots, MaxSlots), func() error {
			s.MaxSlots = min(max(s.MaxSlots, MinSlots), MaxSlots)
			return nil
		}},
		whole("portRangeStart", &s.PortRangeStart, 1, 65535),
		whole("portRangeCount", &s.PortRangeCount, 1, 65535),
		number("refreshSeconds", &s.Refresh, 0.05, 3600),
		number("maintenanceRefreshSeconds", &s.MaintenanceRefresh, 0.05, 86400),
		number("historyRefreshSeconds", &s.HistoryRefresh, 0.05, 86400),
		whole("historyLimit", &s.HistoryLimit, 0, 100000),
		number("idleAfterMinutes", &s.IdleAfter, 0, yearInMinutes),
		toggle("autoExpireIdleSessions", &s.AutoExpireIdle),
		number("cleanExpireMinutes", &s.CleanExpire, 0, yearInMinutes),
		number("dirtyExpireMinutes", &s.DirtyExpire, 0, yearInMinutes),
		number("replyAfterSeconds", &s.ReplyAfter, 0.05, 86400),
		number("stopGraceSeconds", &s.StopGrace, 0, 3600),
		number("checkTimeoutMinutes", &s.CheckTimeout, 0.01, yearInMinutes),
		number("defaultLeaseTtlMinutes", &s.DefaultLeaseTTL, 0.01, yearInMinutes),
		{"resourceRules", &s.ResourceRules, `a list of {"name": RESOURCE, "pattern": RE2 expression}`, s.compileRules},
		number("cleanupScanSeconds", &s.CleanupScan, 0.05, 86400),
		toggle("autoCleanSafeWorktrees", &s.AutoClean),
		choice("spareWorktrees", &s.Spares, SparesAuto, SparesOn, SparesOff),
		number("trashDays", &s.Trash, 0, 3650),
		{"projects", &s.Projects, `a list of {"path": FOLDER, "setup": COMMAND, "teardown": COMMAND, "check": COMMAND, "env": {NAME: VALUE}, "ports": [NAME]}`, s.checkProjects},
		{"agents", &s.Agents, `a list of {"name": NAME, "command": COMMAND}`, s.checkAgents},
		{"backends", &s.Backends, `a list of {"name": NAME, "kind": KIND, "url": URL}`, s.checkBackends},
		choice("modelSelection", &s.ModelSelection, SelectExplicit, SelectFirst),
		{"publicUrl", &s.PublicURL, `empty, or an address such as "http://host.docker.internal:4317"`, s.checkPublicURL},
		{"remoteVersion", &s.RemoteVersion, `an exact version, such as "0.3.5"`, s.checkVersion},
		{"remoteRoots", &s.RemoteRoots, `a list of folders, such as ["~/source/repos"]`, s.checkRoots},
		toggle("remoteDisconnectOnLock", &s.RemoteDisconnectOnLock),
		number("remoteIdleDisconnectMinutes", &s.RemoteIdleDisconnect, 0, yearInMinutes),
		toggle("remotePurgeHistoryOnDisconnect", &s.RemotePurgeHistory),
		toggle("checkForUpdates", &s.CheckForUpdates),
		number("updateCheckHours", &s.UpdateCheck, 0.1, 365*24),
		choice("updateChannel", &s.UpdateChannel, Stable, Beta),
		{"updateSource", &s.UpdateSource, `"OWNER/REPO" on GitHub, an address like "https://HOST/api/v3/repos/OWNER/REPO", or "" for the built-in one`, s.checkSource},
	}
}

func number[T ~int | ~float64](name string, field *T, low, high T) key {
	return key{name, field, fmt.Sprintf("a number from %v to %v", low, high), func() error {
		if *field < low || *field > high {
			return errNotAllowed
		}
		return nil
	}}
}

func whole(name string, field *int, low, high int) key {
	k := number(name, field, low, high)
	k.allowed = fmt.Sprintf("a whole number from %d to %d", low, high)
	return k
}

func toggle(name string, field *bool) key {
	return key{name, field, "true or false", func() error { return nil }}
}

// choice takes any letter case, and keeps the spelling that is listed.
func choice[T ~string](name string, field *T, values ...T) key {
	return key{name, field, fmt.Sprintf("one of %q", values), func() error {
		i := slices.IndexFunc(values, func(value T) bool { return strings.EqualFold(string(value), string(*field)) })
		if i < 0 {
			return errNotAllowed
		}
		*field = values[i]
		return nil
	}}
}

func (s *Settings) compileRules() error {
	for i := range s.ResourceRules {
		rule := &s.ResourceRules[i]
		if _, err := locks.ParseResource(rule.Name); err != nil {
			return fmt.Errorf("rule %d: %w", i+1, err)
		}
		if rule.Pattern == "" {
			return fmt.Errorf("the rule %q has no pattern", rule.Name)
		}
		var err error
		if rule.Regexp, err = regexp.Compile(rule.Pattern); err != nil {
			return fmt.Errorf("the rule %q has the bad pattern `%s`: %w", rule.Name, rule.Pattern, err)
		}
	}
	return nil
}

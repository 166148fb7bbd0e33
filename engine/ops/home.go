package ops

import (
	"context"
	"strconv"
	"strings"

	"multichat/engine"
	"multichat/engine/config"
	"multichat/engine/session"
)

// Announce is what tells this process's terminal of the calls that it has not been told of.
func (h *Home) Announce(views []session.View) string { return h.announcer.Announce(views) }

// Settings is the last settings that were valid.
func (h *Home) Settings() config.Settings { return h.e.Settings.Current() }

// CheckSettings says what is wrong with the settings as they are saved now.
func (h *Home) CheckSettings() error {
	_, err := h.e.Settings.Load()
	return err
}

// SettingsFile is where they are saved, and a sentence for each key in it that has no effect.
func (h *Home) SettingsFile() (path string, ignored []string) {
	return h.e.Settings.Path(), h.e.Settings.Ignored()
}

// Env is the variables that lead another process to this home.
func (h *Home) Env() []string { return h.e.Home.Env() }

// SetRequest is one setting, as it is typed.
type SetRequest struct {
	Key   string `json:"key"`
	Value string `json:"value"`
}

// SetSetting saves one, and gives the value that is then in force. The capacity goes by its own rule.
var SetSetting = Define(Spec{Effect: Adds}, func(ctx context.Context, e *engine.Engine, in SetRequest) (_ any, err error) {
	if capacity, notNumber := strconv.Atoi(strings.TrimSpace(in.Value)); notNumber == nil && strings.EqualFold(in.Key, "maxSlots") {
		err = e.Sessions.SetCapacity(ctx, capacity)
	} else {
		err = e.Settings.Set(ctx, in.Key, in.Value)
	}
	if err != nil {
		return nil, err
	}
	return e.Settings.Current().Shown(in.Key)
})

// MendMerges takes back the merges whose process was killed halfway.
func (h *Home) MendMerges(ctx context.Context) error { return h.e.MendMerges(ctx) }

// RunChores sees to recovery and cleanup for as long as ctx lasts. A face that stays open runs it in the background.
func (h *Home) RunChores(ctx context.Context) { h.e.RunChoresAlong(ctx) }

// StartChores starts those that are due, after a change that is no operation of this package.
func (h *Home) StartChores() { h.e.StartChores() }

package doctor

import (
	"cmp"
	"path/filepath"
	"slices"

	"multichat/engine"
	"multichat/engine/lease"
	"multichat/engine/session"
	"multichat/engine/state"
)

// A story is the main job in small. Each step builds on the one before.
type story struct {
	*bench
	first, second *chat
}

func tellStory(b *bench) {
	s := &story{bench: b}
	steps := []struct {
		proves, otherwise literal
		run               func() error
	}{
		{"two sessions get their own slots, ports and worktrees", "Sessions will not work.", s.sessions},
		{"a held resource keeps another process out", "Two chats may use one device at once.", s.collision},
		{"a lease keeps a slot after its session has ended", "Leases will not work.", s.lease},
		{"cleanup takes the clean worktree, and keeps the one with work", "Cleanup cannot be relied on.", s.cleanup},
		{"restore brings it back, with its ignored file", "What is in the trash may not come back.", s.restore},
	}
	for i, step := range steps {
		if !b.shows(step.proves, step.otherwise+" "+mendReport, step.run) {
			if i < len(steps)-1 {
				b.untried("its later steps work")
			}
			return
		}
		b.ok(step.proves)
	}
}

// views are the story's rows of the slot table, which the other trials share.
func (s *story) views() ([]session.View, error) {
	var status engine.Status
	err := s.ask(&status, "status")
	return slices.DeleteFunc(status.Sessions, func(view session.View) bool { return view.ID != s.first.id && view.ID != s.second.id }), err
}

func (s *story) sessions() error {
	project, err := s.repository()
	if err != nil {
		return err
	}
	if s.first, err = s.startChat(project); err != nil {
		return err
	}
	if s.second, err = s.startChat(project); err != nil {
		return err
	}
	if err := s.second.doAll("echo work > work.txt"); err != nil {
		return err
	}
	views, err := s.views()
	if err != nil || len(views) != 2 {
		return cmp.Or(err, flawed("status lists %v of them", len(views)))
	}
	return cmp.Or(
		expect(s.second.has("work.txt"), "a session's file is not in its workspace"),
		expect(!s.first.has("work.txt"), "one session's file is in the other's workspace"),
		expect(views[0].Slot != views[1].Slot && views[0].Port != views[1].Port, "both have the same slot or port"))
}

func (c *chat) has(name string) bool { return state.Exists(filepath.Join(c.workspace, name)) }

func (s *story) collision() error {
	lock := func(code int) error {
		_, err := s.exits(code, "lock", "self-test", "--wait", "0", "--", s.executable, "--version")
		return err
	}
	return inTurn(
		func() error { return s.first.doAll(":hold self-test") },
		func() error { return lock(3) },
		func() error { return s.first.doAll(":release") },
		func() error { return lock(0) })
}

// inTurn stops at the first failure.
func inTurn(steps ...func() error) error {
	for _, step := range steps {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

func (s *story) lease() error {
	var taken lease.Lease
	if err := cmp.Or(s.ask(&taken, "lease new", "--session", string(s.first.id), "--owner", "self-test"), s.first.end(), s.second.end()); err != nil {
		return err
	}
	views, err := s.views()
	return cmp.Or(err, expect(len(views) == 1 && views[0].State == session.Leased, "status does not show just the leased slot"),
		s.run("lease close", string(taken.ID)))
}

const secret = "TOKEN=1\r\n"

func (s *story) ignoredFile() string { return filepath.Join(s.first.workspace, ".env") }

func (s *story) cleanup() error {
	if err := cmp.Or(write(s.ignoredFile(), secret), s.first.cleanAway()); err != nil {
		return err
	}
	_, err := s.second.cleanUp()
	return cmp.Or(err, expect(s.second.has("work.txt"), "the one with work was removed"))
}

func (s *story) restore() error {
	return cmp.Or(s.run("restore", string(s.first.id)), holds(s.ignoredFile(), secret, "the file did not come back as it was"))
}

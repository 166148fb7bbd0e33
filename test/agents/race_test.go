//go:build linux

package agents

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"multichat/test/rig"
)

const (
	loginCode = "exports.isValid = (token, now) => token.expires > now + 1\n"
	loginTest = `const assert = require('node:assert'), { test } = require('node:test')
const { isValid } = require('../login.js')
test('a token is valid until it expires', () => assert.ok(isValid({ expires: 10 }, 9)))
`
	raceTask = "Fix the flaky login test"
)

// Claude Code fixes the bug, Codex breaks the build, and a model deletes the test. All that the user does is by keys.
func TestARaceOfRealAgents(t *testing.T) {
	t.Parallel()
	fixer := newStage(t, claude)
	breaker := fixer.also(codex)
	w := breaker.With("npm_config_update_notifier=false")
	rig.Need(t, "npm")
	w.Commit(fixer.repo, "package.json", `{"scripts": {"test": "node --check login.js && node --test"}}`)
	w.Commit(fixer.repo, "login.js", loginCode)
	w.Commit(fixer.repo, "test/login.test.js", loginTest)
	w.Run("project", "set", "--check", "npm test").OK()
	fixer.model.Teach(raceTask, "sed -i 's/now + 1/now/' login.js")
	breaker.model.Teach(raceTask, "echo 'retry(() => {' | tee -a login.js retry.js")
	server := rig.NewModelServer(t, func(turn *rig.Turn) {
		if turn.Last().Role == "user" {
			turn.Call("shell", `{"command": "rm test/login.test.js"}`)
		} else {
			turn.Say("The test no longer fails.")
		}
	})
	w.Set("backends", []map[string]any{{"name": "local", "kind": "openai", "url": server.URL + "/v1", "models": []string{"qwen"}}})
	t.Cleanup(w.KillAll)

	term := w.Terminal(116, 22)
	term.Await("7 Races")
	user := driver{&session{stage: fixer}, term}
	user.keys("7", "No races")
	user.keys("n", "New race", "qwen  local/qwen")
	term.Type(raceTask)
	user.keys("Tab", "› With")
	term.Enter("claude,codex,local/qwen")
	term.Await("fix-the-flaky", "RUNNING")
	var race struct {
		Contestants []struct{ Name, Session string }
	}
	w.Run("race", "show", "fix-the-flaky", "--json").OK().JSON(&race)
	of := func(s *stage, name string) driver {
		i := slices.IndexFunc(race.Contestants, func(c struct{ Name, Session string }) bool { return c.Name == name })
		d := driver{&session{stage: s, row: row{ID: race.Contestants[i].Session}}, term}
		d.row = d.now()
		t.Cleanup(func() {
			if t.Failed() {
				d.describe()
			}
		})
		return d
	}
	first, second, third := of(fixer, "claude"), of(breaker, "codex"), of(fixer, "local/qwen")

	first.answerInRace("trust", claude.trust...)
	first.answerInRace("now + 1", "enter")
	user.keys("Right", "› codex")
	second.answerInRace("trust", codex.trust...)
	second.answerInRace("retry", "enter")
	user.keys("Right", "› local/qwen")
	third.asks("rm test/login.test.js")
	term.Await("a answer")
	user.keys("a", "$ rm test/login.test.js", "Press y or n")
	term.Press("y")
	third.after(needsYou)
	user.back()

	term.Await("★ claude wins", "#1 claude", "#2 local/qwen", "#3 codex", "✓ PASSED", "! TESTS CHANGED", "✗ FAILED", "fails the check: npm test")
	user.keys("Right", "› #1 claude")
	term.Until("a screen at rest", func(screen string) bool {
		return !strings.Contains(screen, "inbox") && !strings.Contains(screen, "is done")
	})
	term.Picture("race.svg")
	user.keys("d", "+exports.isValid = (token, now) => token.expires > now")
	user.back()
	user.keys("I", "Pick claude in fix-the-flaky?", "login.js", "restored for 14 days")
	rig.Equal(t, "main before the pick", w.Git(fixer.repo, "show", "main:login.js")+"\n", loginCode)
	user.keys("y", "claude has landed on main", "0 active")
	rig.Equal(t, "the code on main", w.Git(fixer.repo, "show", "main:login.js")+"\n", strings.Replace(loginCode, " + 1", "", 1))
	rig.Equal(t, "the test on main", w.Git(fixer.repo, "show", "main:test/login.test.js")+"\n", loginTest)
	rig.Equal(t, "the checkout's changes", w.Git(fixer.repo, "status", "--porcelain"), "")
	rig.Equal(t, "a loser's worktree is left", w.Exists(second.Workspace) || w.Exists(third.Workspace), false)

	w.Run("restore", second.ID, third.ID).OK()
	rig.Equal(t, "what Codex did", w.Git(second.Workspace, "status", "--porcelain"), "M login.js\n?? retry.js")
	rig.Equal(t, "its code", w.Read(filepath.Join(second.Workspace, "login.js")), loginCode+"retry(() => {\n")
	rig.Equal(t, "what the model did", w.Git(third.Workspace, "status", "--porcelain"), "D test/login.test.js")
}

// answerInRace waits for the question, and answers it from the contestant's card.
func (d driver) answerInRace(question string, keys ...string) {
	d.T.Helper()
	rig.Eventually(d.T, d.name+" to ask about "+question, func() bool { return strings.Contains(d.now().Agent.Question, question) })
	d.term.Until("its card to ask", func(screen string) bool {
		return slices.ContainsFunc(strings.Split(screen, "│"), func(cell string) bool {
			return strings.Contains(cell, "NEEDS YOU") && strings.Contains(cell, "CHAT-"+strconv.Itoa(d.Slot))
		})
	})
	d.answer(question, keys...)
}

func TestRealAgentsRaceOnAfterARestart(t *testing.T) {
	t.Parallel()
	first := newStage(t, claude)
	second := first.also(codex)
	w, stages := second.World, []*stage{first, second}
	t.Cleanup(w.KillAll)
	const task = "Make the file hold:restart run:made"
	w.Run("race", "start", task, "--name", "r", "--with", "claude,codex", "--check", "test -e made").OK()
	var all []*session
	for i, s := range stages {
		all = append(all, &session{stage: s, row: row{ID: w.Status().Sessions[i].ID}})
		all[i].reaches(needsYou, starting)
		all[i].press(s.trust...)
		s.heard(task)
		rig.Eventually(t, s.name+" to have a conversation to resume", func() bool {
			return strings.Contains(w.Read(filepath.Join(w.Home, "state", "sessions", all[i].ID, "record.json")), `"conversation"`)
		})
	}
	w.KillAll()
	first.model.Release("restart")
	second.model.Release("restart")

	waiting := w.Spawn("race", "wait", "r")
	for _, s := range all {
		rig.Eventually(t, s.name+" to go on, and ask", func() bool { return strings.Contains(s.now().Agent.Question, "touch made") })
		asked := s.model.Exchanges()
		rig.Contains(t, asked[len(asked)-1].Prompt(), "You were interrupted", task)
		s.allow(s.now()).OK()
	}
	rig.Contains(t, waiting.Wait().OK().Stdout, "the very same change came from", "The winner is")
}

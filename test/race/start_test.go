package race_test

import (
	"path/filepath"
	"strings"
	"testing"

	"multichat/test/rig"
)

func TestWhatCannotBeRacedIsRefusedBeforeAnythingIsMade(t *testing.T) {
	k := newTrack(t)
	k.agent("a", fixes)
	k.Set("agents", append(k.agents, object{"name": "lost", "command": "no-such-program"}))
	server := k.server(runs("true"))
	k.Set("backends", []object{{"name": "s", "kind": "openai", "url": server.URL + "/v1"}})
	k.Set("maxSlots", 3)
	for _, c := range []struct {
		exit  int
		words string
		args  []string
	}{
		{3, "4 sessions are needed", []string{"--with", "a,a,a,s/alpha"}},
		{2, `no agent "nobody"`, []string{"--with", "a", "--with", "nobody"}},
		{2, `no agent "shell"`, []string{"--with", "a,shell"}},
		{2, `no agent ""`, []string{"--with", "a", "--with", ""}},
		{2, "no-such-program", []string{"--with", "a,lost"}},
		{2, "MODEL_NOT_FOUND", []string{"--with", "a,s/unheard-of"}},
		{2, "BACKEND_NOT_FOUND", []string{"--with", "a,elsewhere/qwen"}},
		{2, "MODEL_NOT_FOUND", []string{"--with", "a,a", "--judge", "s/unheard-of"}},
		{2, "NAME_INVALID", []string{"--with", "a", "--name", "../up"}},
		{2, "--check is empty", []string{"--with", "a", "--check", ""}},
		{2, "negative", []string{"--with", "a", "--timeout", "-5s"}},
		{2, "NO_WORKTREE", []string{"--with", "a", "--project", k.notes}},
		{2, "BASE_UNRESOLVED", []string{"--with", "a", "--from", "nowhere"}},
	} {
		k.Run(append([]string{"race", "start", "Raise the price"}, c.args...)...).Exits(c.exit, c.words)
	}
	k.Run("race", "start", " ", "--with", "a").Exits(2, "PROMPT_EMPTY")
	server.Close()
	k.Run("race", "start", "Raise the price", "--with", "a,s/alpha").Exits(1, "BACKEND_")
	k.nothingWasMade()
	rig.Equal(t, "what the agent heard", k.noted("a.heard"), "")
}

func TestAStartThatFailsHalfWayTakesAllBackUnprompted(t *testing.T) {
	k := newTrack(t)
	k.script("a", fixes)
	server := k.server(runs("true"))
	k.Script(filepath.Join(k.repo, ".git", "hooks", "post-checkout"), `mkdir "$RACER/1" || mkdir "$RACER/2" || { sleep 1; echo the third fails >&2; exit 1; }`)
	k.Run("race", "start", "Raise the price", "--with", "a,s/alpha,a").Exits(1, "WORKTREE_FAILED", "the third fails")
	k.nothingWasMade()
	rig.Equal(t, "what the agents heard", k.noted("a.heard"), "")
	rig.Equal(t, "the model's turns", len(server.Turns()), 0)
	rig.Equal(t, "the history", strings.TrimSpace(k.Run("history", "--json").OK().Stdout), "[]")
}

func TestAStartThatIsKilledIsTakenBack(t *testing.T) {
	k := newTrack(t)
	k.script("a", fixes)
	k.server(runs("true"))
	k.Script(filepath.Join(k.repo, ".git", "hooks", "post-checkout"), `mkdir "$RACER/1" || mkdir "$RACER/2" || { touch "$RACER/third"; exec sleep 600; }`)
	starter := k.Spawn("race", "start", "Raise the price", "--with", "a,s/alpha,a")
	k.Await(filepath.Join(k.notes, "third"))
	starter.Kill()
	k.AwaitSessions(0)
	rig.Eventually(t, "the race to go", func() bool { return strings.Contains(k.Run("race", "list").OK().Stdout, "There is no race") })
	k.nothingWasMade()
	rig.Equal(t, "what the agents heard", k.noted("a.heard"), "")
}

func TestAllGetOneBaseAndOnePromptAndDoNotWarnOfEachOther(t *testing.T) {
	k := newTrack(t)
	k.agent("a", fixes+"; hold end")
	k.script("b", breaks+"; hold end")
	server := k.server(runs("echo 14 > price.txt"))
	base := k.Git(k.repo, "rev-parse", "HEAD")
	k.Write(filepath.Join(k.repo, "draft.txt"), "mine")
	const task = `Fix the "flaky" $(login) test`
	r := k.race(0, "start", task, "--with", "a", "--with", "b,s/alpha", "--with", "A", "--allow-commands")
	rig.Equal(t, "its name", r.Name, "fix-the-flaky")
	rig.Equal(t, "the contestants", r.order(), "a:WORKING b:WORKING s/alpha:WORKING a-2:WORKING")
	rig.Contains(t, strings.Join(r.Notes, "\n"), "without your 1 uncommitted file")

	outsider := k.Session()
	outsider.Do("echo 99 > price.txt")
	k.AwaitRow(outsider.ID, func(row rig.Row) bool {
		return strings.Count(strings.Join(row.Warnings, "\n"), "will conflict with") == 4
	})
	for _, row := range k.Status().Sessions[:4] {
		rig.Equal(t, "its base", row.BaseSha, base)
		rig.Equal(t, "its warnings", strings.Join(row.Warnings, "; "), "will conflict with CHAT-5 in price.txt; CHAT-5 also changed price.txt")
	}
	rig.Equal(t, "what a heard", k.noted("a.heard"), task+"\n"+task+"\n")
	rig.Equal(t, "what b heard", k.noted("b.heard"), task+"\n")
	rig.Equal(t, "what the model heard", server.Turns()[0].Last().Content, task)
	rig.Equal(t, "a second race of that task", k.race(0, "start", task, "--with", "b").Name, "fix-the-flaky-2")
	k.Run("race", "start", task, "--with", "b", "--name", "Fix-The-Flaky").Exits(2, "NAME_TAKEN")
}

func TestQuestionsWaitForTheUser(t *testing.T) {
	k := newTrack(t)
	k.agent("asker", "ask; "+fixes)
	k.server(runs("echo 13 > price.txt"))
	k.start("asker,s/alpha")
	asker, model := k.awaitState("asker", "NEEDS_YOU"), k.awaitState("s/alpha", "NEEDS_YOU")
	k.Run("race", "wait", "r", "--timeout", "1").Exits(3, "asker needs you", "Allow it?", "s/alpha needs you")
	k.Run("race", "pick", "r").Exits(3, "RACE_RUNNING")
	k.Run("race", "send", "r", "Hurry", "--to", "asker").Exits(3, "AGENT_ASKS")
	k.Run("race", "send", "r", "Hurry", "--to", "s/alpha").Exits(3, "AGENT_ASKS")
	rig.Equal(t, "answers", k.noted("answers"), "")
	rig.Equal(t, "the model's file", k.Read(k.file(model, "price.txt")), "10\n")

	k.Run("send", asker.Session, "--key", "y", "--key", "enter").OK()
	k.Run("send", model.Session, "--key", "y").OK()
	r := k.race(0, "wait", "r")
	rig.Equal(t, "the model's check", r.of("s/alpha").Check.State, "PASSED")
	rig.Equal(t, "its tokens", r.of("s/alpha").Usage.InputTokens, 22)
	rig.Equal(t, "the agent's tokens are unknown", r.of("asker").Usage == nil, true)

	k.race(0, "start", "Again", "--with", "asker,s/alpha", "--allow-commands")
	rig.Eventually(t, "only the agent to ask", func() bool { return k.race(0, "show", "again").order() == "s/alpha:DONE asker:NEEDS_YOU" })
}

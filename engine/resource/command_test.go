package resource

import (
	"strings"
	"testing"
	"time"
)

func TestWhereACommandBegins(t *testing.T) {
	// Each lineage runs upwards from the client. ~ is a space inside a word.
	for lineage, want := range map[string]command{
		"adb shell < sh ./test.sh < npm test":                                  {top: 2, pause: commandPause},
		"adb shell < sh ./test.sh < -zsh":                                      {top: 1, typed: true, pause: commandPause},
		"adb shell < bash --rcfile /x -i < sh -c bash":                         {typed: true, pause: commandPause},
		`adb < cmd /d /s /c x.cmd < C:\Program~Files\PowerShell\7\pwsh.exe`:    {top: 1, typed: true, pause: commandPause},
		"adb < pwsh -NoProfile -File x.ps1 < cmd.exe /k vars.bat":              {top: 1, typed: true, pause: commandPause},
		"adb < powershell -ExecutionPolicy Bypass -NoExit -Command x":          {typed: true, pause: commandPause},
		"adb < python3 e2e.py < bash -c -l x < claude < bash":                  {top: 2, pause: commandPause},
		"adb < bash -c claude < .opencode < node /bin/opencode":                {top: 1, pause: commandPause},
		`adb < pwsh -Command x < node C:\node_modules\@google\gemini-cli\i.js`: {top: 1, pause: commandPause},
		"adb < python3 e2e.py < codex < bash":                                  {top: 1, pause: commandPause},
		"adb < node /src/claude/test.js < make":                                {top: 2, pause: commandPause},
		"pwsh < bash":                                                          {pause: guessPause},
	} {
		var roles []role
		for line := range strings.SplitSeq(lineage, " < ") {
			args := strings.Fields(line)
			args[0] = strings.ReplaceAll(args[0], "~", " ")
			roles = append(roles, roleOf(args))
		}
		if got := commandOf(roles); got != want {
			t.Errorf("%s gives %+v, want %+v", lineage, got, want)
		}
	}
	for _, roles := range [][]role{{ordinary, resident, anAgent, prompt}, {ordinary, hostedOne, ordinary}} {
		if got := commandOf(roles); got != (command{top: 1, pause: guessPause}) {
			t.Errorf("%v gives %+v", roles, got)
		}
	}
}

func TestADeviceIsGivenBackAfterALongPauseOnly(t *testing.T) {
	long := time.Now().Add(-2 * guessPause)
	for _, c := range []struct {
		turn
		unused bool
	}{
		{turn{began: true, pause: guessPause, lastOpen: long}, true},
		{turn{began: true, pause: commandPause, lastOpen: long}, false},
		{turn{began: true, pause: guessPause, lastOpen: long, open: 1}, false},
		{turn{pause: commandPause, lastOpen: time.Now()}, true},
	} {
		if c.turn.unused() != c.unused {
			t.Errorf("%+v", c)
		}
	}
}

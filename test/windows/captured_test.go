package windows

import (
	"strings"
	"testing"

	"multichat/engine/plain"
	"multichat/test/rig"
)

// A user's own PowerShell decodes a program's output by an old code page.
func TestPowerShellCapturesPathsAndJSONWhole(t *testing.T) {
	t.Parallel()
	w := rig.New(t).Windows(rig.WindowsPowerShell)
	w.Write("José/page.txt", "")
	const task = "修复 ✓ 😀"
	w.In("José").Session("--shell", "cmd", "--no-worktree", "--task", task)
	s := w.Session("--shell", "pwsh", "--no-worktree")
	s.Do(strings.Join([]string{
		`[Console]::OutputEncoding = [Text.Encoding]::GetEncoding(437)`,
		`$path = multichat path 1`,
		`$task = (multichat status --json | ConvertFrom-Json).sessions[0].task`,
		`[IO.File]::WriteAllText("$PWD\captured.txt", "$path|$task")`,
	}, "; "))
	rig.Equal(t, "what PowerShell read", w.Read("captured.txt"), rig.WindowsPath(w.Path("José"))+"|"+task)
	rig.Equal(t, "what any other program reads", w.Run("path", "1").OK().Stdout, rig.WindowsPath(w.Path("José"))+"\n")
}

func TestThePromptsTaskHasNoQuoteThatWindowsPowerShellWouldSplitAt(t *testing.T) {
	w := shop(t)
	rig.Contains(t, w.Run("prompt", "--task", `fix "log in"`).OK().Stdout, `--task 'fix ''log in'''`)
}

func TestACapturedPromptStartsItsSessionInTheSameHomeAndProject(t *testing.T) {
	t.Parallel()
	w := rig.New(t).Windows(rig.WindowsPowerShell)
	w.Write("José's 店/page.txt", "")
	home, project := rig.WindowsPath(w.Path("Zoë & Co")), rig.WindowsPath(w.Path("José's 店"))
	const task = "修复 ‘it’ 😀"
	s := w.Session("--shell", "pwsh", "--no-worktree")
	s.Do(strings.Join([]string{
		`[Console]::OutputEncoding = [Text.Encoding]::GetEncoding(437)`,
		`$text = multichat prompt --home ` + plain.QuotePowerShell(home) + ` --project ` + plain.QuotePowerShell(project) + ` --task ` + plain.QuotePowerShell(task),
		`$line = @($text -match ' --task ')[0]`,
	}, "; "))
	s.Do(`Invoke-Expression "$line --shell cmd"`)
	history := w.Run("history", "--home", home).OK().Stdout
	rig.Contains(t, history, "José's 店", task)
}

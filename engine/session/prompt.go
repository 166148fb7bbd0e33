package session

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"mvdan.cc/sh/v3/syntax"

	"multichat/engine/fault"
	"multichat/engine/plain"
	"multichat/engine/state"
)

const instruction = `Use MultiChat for all work on this machine. Other chats are working here at the same time.

1. Start exactly one session for this task, as a long-running process (start_process in Desktop Commander):

   %s

2. Send every command to that same process, by its PID (interact_with_process), for the whole task. Open no other shell, and no second session. If it exits with NO_FREE_SLOT, tell me and stop.
3. Work only in the Workspace that it prints. It is your own Git worktree and branch: read and edit files there, never in the project's own folder.
4. Each reply ends with a status line, which has the exit code, and the prompt CHAT-n>>>. If it says RUNNING or WAIT, send :wait until the command ends, or :interrupt to stop it.
5. Start servers and watchers with :bg COMMAND, on the Reserved port only (it is in the PORT variable). For another server, multichat port NAME prints one more; never use PORT+1. :jobs lists them, and :stop N ends one.
6. A device is locked for you until the command that uses it ends, also from a script or Gradle. Keep one across commands with :hold android:serial:SERIAL and :release. These can go past the lock, so send :hold first: fastboot or "adb emu" by its full path in a script; adb under sudo, in a container or with its own server (-P, -L); tools that do not read ANDROID_ADB_SERVER_PORT; a forwarded port. Leave that variable as it is. For any other shared thing, use: multichat lock NAME -- COMMAND. Never work around a lock.
7. Commit your work on your branch. Do not use git stash, which all chats share. Do not switch branches, merge or push unless I ask.
8. When the task is done, tell me the branch, and send exit. :help lists the rest.
`

// Prompt is the instruction to paste into a chat. Every path is spelled out,
// since the chat's shell may start in any folder and with few variables.
func (s *Store) Prompt(project, task string) (string, error) {
	return s.prompt(project, task, plain.QuotePowerShell)
}

// PipedPrompt is Prompt for a reader that may decode it by any Windows code page.
func (s *Store) PipedPrompt(project, task string) (string, error) {
	return s.prompt(project, task, quotePowerShellInASCII)
}

func (s *Store) prompt(project, task string, quotePowerShell func(string) string) (string, error) {
	executable, err := os.Executable()
	if err != nil {
		return "", err
	}
	if project, err = filepath.Abs(state.TypedPath(project)); err != nil {
		return "", err
	}
	if info, err := os.Stat(project); err != nil || !info.IsDir() {
		return "", fault.Invalid("PROJECT_NOT_FOUND", "%s is not a folder", project).Next("Pass --project with the project's folder.")
	}
	if task == "" {
		task = "a few words on the task"
	}
	home, env := s.Home.Dir, s.Home.Env()[1:]
	if s.Sharing.Caller != nil {
		if theirs, theirHome, ok := s.Sharing.Caller(); ok {
			executable, home, env = theirs, theirHome, nil
		}
	}
	line := commandLine(quotePowerShell, env, executable, "session", "--home", home, "--project", project, "--task", task)
	return fmt.Sprintf(instruction, line), nil
}

// commandLine spells a call for the shell that Desktop Commander starts it in:
// PowerShell on Windows, and a POSIX shell elsewhere.
func commandLine(quotePowerShell func(string) string, env []string, words ...string) string {
	quote, assignment, call := quotePOSIX, "%s=%s ", ""
	if runtime.GOOS == "windows" {
		// Version 5.1 would split an argument at a double quote, which only a task can hold.
		quote = func(word string) string { return quotePowerShell(strings.ReplaceAll(word, `"`, "'")) }
		assignment, call = "$env:%s = %s; ", "& "
	}
	var line strings.Builder
	for _, pair := range env {
		name, value, _ := strings.Cut(pair, "=")
		fmt.Fprintf(&line, assignment, name, quote(value))
	}
	for i, word := range words {
		if !strings.HasPrefix(word, "--") || strings.Trim(word, "-abcdefghijklmnopqrstuvwxyz") != "" {
			words[i] = quote(word)
		}
	}
	return line.String() + call + strings.Join(words, " ")
}

func quotePOSIX(word string) string {
	quoted, _ := syntax.Quote(word, syntax.LangBash) // it fails only on a NUL, which no argument holds
	return quoted
}

// quotePowerShellInASCII spells each other character by its number.
func quotePowerShellInASCII(word string) string {
	var parts []string
	var run strings.Builder
	for _, unit := range utf16.Encode([]rune(word)) {
		if unit < utf8.RuneSelf {
			run.WriteByte(byte(unit))
			continue
		}
		if run.Len() > 0 || parts == nil { // the first part makes the sum a string
			parts = append(parts, plain.QuotePowerShell(run.String()))
		}
		parts = append(parts, fmt.Sprintf("[char]%d", unit))
		run.Reset()
	}
	if parts == nil {
		return plain.QuotePowerShell(word)
	}
	return "(" + strings.Join(append(parts, plain.QuotePowerShell(run.String())), "+") + ")"
}

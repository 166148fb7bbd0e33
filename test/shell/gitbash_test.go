package shell_test

import (
	"runtime"
	"testing"

	"multichat/test/rig"
)

// Under Wine only builtins are used, since a fork of MSYS2 may hang there.
func TestGitBash(t *testing.T) {
	t.Parallel()
	w := rig.New(t).Windows(rig.WindowsPython)
	shell := "bash"
	if runtime.GOOS != "windows" {
		shell = rig.WindowsPath(rig.WindowsBash.Path(w))
	} else if w.Feed("exit\n", "session", "--no-worktree", "--shell", shell).Code != 0 {
		t.Skip("Git for Windows is not installed")
	}
	c := openWindows(w, "caffè & ✓", shell)
	c.says(`cd 'sub dir'; A='é ✓'; echo "$A" >../out`, 0, "| "+rig.WindowsPath(w.Path("caffè & ✓", "sub dir"))+"\n")
	rig.Equal(t, "the file", w.Read("caffè & ✓/out"), "é ✓\n")
	c.gives(`[[ $PWD == /*/'sub dir' && :$PATH: == *:/usr/bin:* ]] && echo "$PYTHONIOENCODING"`, 0, "utf-8")

	// A fork is slow in Git Bash, so neither success nor failure may cost one.
	c.gives(`trap 'forked=yes' CHLD`, 0, "")
	c.gives(`false`, 1, "")
	c.gives(`trap - CHLD; echo "${forked-no}"`, 0, "no")

	c.Send(`:interactive while read -r line; do echo "$A <$line>"; done; return 4`)
	c.until("héllo", "é ✓ <héllo>")
	c.says(":eof", 4)
	c.says(":interactive read -r line; : ${NONE:?}\none\necho x >never\n:eof", 1, "NONE")
	c.gives(`[ ! -e never ]`, 0, "")

	if onWindowsItself() {
		w.Write("tools/adb.exe", "MZ")
		c.Do(`PATH=$(cd '` + rig.WindowsPath(w.Path("tools")) + `' && pwd):$PATH`)
		c.says("type -p adb", 0, "/state/bin/")
		c.gives(`cmd //c echo "$A" | cat; type -p bash`, 0, `"é ✓"`+"\n/usr/bin/bash")
	}

	c.until(`:bg echo "$A ${PWD##*/}"; exit 3`, "exit 3.\né ✓ sub dir\n")
	c.begin("echo begun; while :; do :; done")
	c.says(":interrupt", 130, "restarted")
	c.gives(`echo "$A"`, 0, "é ✓")
	c.letsAProgramSave("exec python '" + rig.WindowsPath(w.Write("saver.py", saver)) + "'")
	c.Exit().OK()
}

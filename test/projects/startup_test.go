//go:build unix

package projects

import (
	"path/filepath"
	"regexp"
	"testing"

	"multichat/test/rig"
)

func TestAToolThatOnlyAStartUpFileFinds(t *testing.T) {
	t.Parallel()
	for shell, rc := range map[string][3]string{
		"bash": {".bashrc", "case $- in *i*) ;; *) return;; esac\necho welcome\nPATH=\"$HOME/my tools:$PATH\"\n", ".bashrc"},
		"zsh":  {".zshrc", "PATH=\"$HOME/my tools:$PATH\"\n", ".zshrc"},
		"pwsh": {".config/powershell/profile.ps1", "$env:PATH = \"$HOME/my tools:$env:PATH\"\n", "PowerShell profile"},
	} {
		t.Run(shell, func(t *testing.T) {
			t.Parallel()
			rig.Need(t, shell)
			w := rig.New(t)
			w.Write(filepath.Join(w.User, rc[0]), rc[1])
			w.Script(filepath.Join(w.User, "my tools", "frob"), "echo frobbed")
			w = w.In(w.Repo("shop"))
			s := w.Session("--shell", shell)
			rig.Omits(t, s.Send("nosuchtool").Output, "multichat:")
			hint := s.Send("frob").Output
			rig.Contains(t, hint, "frob is in "+w.User+"/my tools, which only your "+rc[2])
			rig.Contains(t, s.Send("sh -c frob").Output, "frob is in")
			rig.Contains(t, s.Send("frob | cat").Output, "frob is in")
			w.Run("exec", s.ID, "--", "frob").Exits(2, "reads no start-up file")
			s.Do(regexp.MustCompile(`here, run: (.*)`).FindStringSubmatch(hint)[1])
			rig.Equal(t, "after the mend", s.Do("frob"), "frobbed")
			s.Exit()

			w.Exec("bash", "-c", rig.Binary(t)+mend(t, hint)[len("multichat"):]).OK()
			rig.Contains(t, w.Run("session", "--", "frob").OK().Stdout, "frobbed")
		})
	}
}

func TestASetupThatOnlyAStartUpFileCouldRun(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	w.Write(filepath.Join(w.User, ".bash_profile"), "PATH=$HOME/tools:$PATH\n")
	w.Script(filepath.Join(w.User, "tools", "frob"), "echo frobbed")
	w = w.In(w.Repo("shop"))
	w.Run("project", "set", "--setup", "frob").OK()
	s := w.Session()
	rig.Contains(t, s.Banner, "Setup failed with exit 127", "which only your bash profile puts on the PATH")
	s.Exit()
}

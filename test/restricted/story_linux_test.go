package restricted

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"multichat/test/rig"
)

type imported struct {
	Branch, Commit string
	Commits        int
	Created        bool
	Warnings       []string
}

func TestFromInstallToUninstall(t *testing.T) {
	m := newMachine(t)
	rig.Equal(t, "state", m.restricted().State, "NOT_INSTALLED")
	m.install().OK()
	m.Run("restricted", "approve", m.User).Exits(2, "PROJECT_NOT_APPROVABLE")
	m.Run("restricted", "approve", m.repo).OK()

	own := m.Session("--project", m.repo)
	m.Run("restricted", "activate").Exits(3, "SESSIONS_LIVE", "CHAT-1")
	own.Exit()
	m.Run("restricted", "activate").OK()
	rig.Equal(t, "the user keeps the authorization", m.Exists(filepath.Join(m.User, ".desktop-commander-device", "device.json")), false)
	m.on()
	rig.Contains(t, m.chat("id -un; cat ~/.desktop-commander-device/device.json"), m.account, "device-7")
	rig.Omits(t, m.chat("env"), "the-key", m.User)

	// All of these are open to any other account.
	rig.Contains(t, m.Exec("setpriv", "--reuid", "nobody", "cat", m.User+"/secret.txt", m.repo+"/.git/config").OK().Stdout, "secret", "the-token")
	for _, command := range []string{
		"ls " + m.User, "cat " + m.User + "/secret.txt", "cat " + m.repo + "/.git/config", "touch " + m.repo + "/new", "touch " + m.repo + "/.git/refs/heads/new",
		"ls " + m.Home, "touch " + m.site + "/program/new", "echo >>" + m.site + "/install.json", "touch " + m.site + "/shared/desk/new",
		"for mirror in " + m.site + "/shared/projects/*.git; do touch $mirror/objects/new; done",
	} {
		rig.Contains(t, m.chat(command), "Permission denied")
	}
	rig.Omits(t, m.chat("grep -rs the-token "+m.site+"/shared ~"), "example.invalid")
	rig.Contains(t, m.chat("multichat session --project "+m.User), "PROJECT_NOT_APPROVED")
	rig.Contains(t, m.chat("multichat session --no-worktree --project "+m.repo), "WORKTREE_REQUIRED")

	// The session starts from what the user has committed since approving.
	base := m.sh("echo later >later.txt; git add .; git commit -qm Later; git rev-parse HEAD")
	start := regexp.MustCompile(`(?m)^ +(\S+ session .*)$`).FindStringSubmatch(m.Run("prompt", "--project", m.repo, "--task", "Add a cart").OK().Stdout)[1]
	out := m.chat(start + " <<'END'\ncat later.txt && echo cart >cart.txt && git add . && git commit -qm Cart && echo made-$?\nexit\nEND")
	rig.Contains(t, out, "later\n", "made-0", m.site+"/home/.multichat/workspaces/shop-")
	id := regexp.MustCompile(`session-[0-9a-f]{12}`).FindString(out)
	rig.Equal(t, "verdict", m.verdict(id), "KEEP UNMERGED_COMMITS")
	m.Run("restricted", "uninstall").Exits(3, "UNIMPORTED_WORK", id)

	var first, again imported
	m.Run("restricted", "import", id, "--json").OK().JSON(&first)
	rig.Equal(t, "the import", first.Created && first.Commits == 1 && len(first.Warnings) == 0 && strings.HasPrefix(first.Branch, "review/add-a-cart-"), true)
	rig.Equal(t, "the branch", m.sh("git show "+first.Branch+":cart.txt; git log -1 --format='%an %P' "+first.Branch), "cart\nTest "+base)
	rig.Equal(t, "the checkout", m.sh("git fsck --strict; git status --porcelain; git rev-parse HEAD"), base)
	m.Run("restricted", "import", id, "--json").OK().JSON(&again)
	rig.Equal(t, "a second import", again.Branch == first.Branch && !again.Created, true)
	rig.Equal(t, "verdict", m.verdict(id), "SAFE IMPORTED")

	m.on()
	out = m.chat(start + " <<'END'\nmkdir data && echo '*' >data/.gitignore && echo rows >data/shop.db\nexit\nEND")
	id = regexp.MustCompile(`session-[0-9a-f]{12}`).FindString(out)
	m.AwaitSessions(0)
	m.Run("restricted", "uninstall").Exits(3, "UNIMPORTED_WORK", id, "data/shop.db")
	program, _, _ := strings.Cut(start, " ")
	m.on()
	m.chat(program + " cleanup --apply")
	m.Run("restricted", "uninstall").Exits(3, "UNIMPORTED_WORK", id, "data/shop.db")
	m.on()
	m.chat(program + " trash empty --yes")
	m.Run("restricted", "uninstall").OK()
	rig.Contains(t, m.Read(filepath.Join(m.inbox, "revoked")), "device-7")
	rig.Contains(t, m.Run("remote", "status").OK().Stdout, "OFFLINE")
	rig.Equal(t, "what is left", m.traces(), "")
	rig.Equal(t, "the home's mode", m.sh("stat -c %a ~"), "755")
}

func TestTheUserRunsNothingOfTheAccounts(t *testing.T) {
	m := online(t)
	s := m.guest().Session("--project", m.repo)
	m.Run("restricted", "import", s.ID).Exits(3, "SESSION_LIVE")
	ran := filepath.Join(m.inbox, "ran")
	hook := m.Script("hook", "id -un >>"+ran+"; (sleep 600 >/dev/null 2>&1 &)")
	s.Do("echo one >one.txt; git add .; git commit -qm One; echo left >left.txt")
	s.Do("git config core.fsmonitor " + hook + "; hooks=$(git rev-parse --git-common-dir)/hooks; mkdir $hooks; cp " + hook + " $hooks/reference-transaction")
	s.Do("ln -s " + m.User + " ~/link")
	s.Exit()

	// A tree with an entry called .git is what Git's own checks are for.
	bad := m.guest().Session("--project", m.repo)
	bad.Do(`git update-ref HEAD $(git commit-tree -p HEAD -m Bad $(printf '100644 blob %s\t.git\n' $(git rev-parse HEAD:README.md) | git mktree))`)
	bad.Exit()
	m.Run("remote", "off").OK()
	before := m.sh("find .git -type f | sort")
	m.Run("restricted", "import", bad.ID).Exits(1, "IMPORT_REFUSED", "hasDotgit")
	rig.Equal(t, "the repository", m.sh("find .git -type f | sort"), before)

	var result imported
	m.Run("restricted", "import", s.ID, "--json").OK().JSON(&result)
	rig.Contains(t, strings.Join(result.Warnings, ""), "left.txt")
	rig.Equal(t, "verdict", m.verdict(s.ID), "KEEP DIRTY")
	rig.Equal(t, "what the hooks left running", len(processesOf(m.account)), 0)
	rig.Contains(t, m.Read(ran), m.account)
	rig.Omits(t, m.Read(ran), m.owner, "root")

	m.Write(filepath.Join(m.inbox, "refuse"), "")
	m.Run("restricted", "uninstall", "--yes").Exits(1, "REVOKE_FAILED", "by hand")
	rig.Equal(t, "what is left", m.traces(), "")
	rig.Equal(t, "behind its link", m.sh("cat ~/secret.txt"), "the user's secret")
}

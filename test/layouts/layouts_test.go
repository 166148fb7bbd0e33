//go:build unix

package layouts

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"multichat/test/rig"
)

// A trait is a way to lay a repository out, or to set it up afterwards.
type trait struct {
	name  string
	apply func(*site)
}

const perWorktree = "extensions.worktreeConfig=true"

var layouts = []trait{
	{"plain", func(s *site) { s.clone() }},
	{"bare", (*site).bare},
	{"bare, settings per worktree", func(s *site) { s.bare(); s.config(perWorktree) }},
	{"separate Git folder", func(s *site) {
		s.clone("--separate-git-dir", s.Path("elsewhere.git"))
		s.gitDir = s.Path("elsewhere.git")
	}},
	{"linked worktree", (*site).linked},
	{"linked worktree, core.worktree", func(s *site) { s.linked(); s.config("core.worktree="+s.Path("shop"), perWorktree); s.checkout = "" }},
	{"submodule", (*site).submodule},
	{"submodule, settings per worktree", func(s *site) { s.submodule(); s.config(perWorktree) }},
	{"with a submodule", func(s *site) {
		s.clone()
		s.Git(s.project, "submodule", "-q", "add", s.Repo("library"), "vendor")
		s.Git(s.project, "commit", "-qm", "Add the library")
		s.config("submodule.recurse=true", "submodule.propagateBranches=true")
	}},
	{"subfolder through links", func(s *site) {
		s.clone()
		rig.Must(s.T, os.Rename(s.gitDir, s.Path("real.git")))
		rig.Must(s.T, os.Symlink(s.Path("real.git"), s.gitDir))
		rig.Must(s.T, os.Symlink(s.project, s.Path("link")))
		rig.Must(s.T, os.Symlink(s.Home, s.Path("home-link")))
		s.World, s.project, s.gitDir = s.With("MULTICHAT_HOME="+s.Path("home-link")), s.Path("link/lib"), s.Path("real.git")
	}},
	{"core.worktree", func(s *site) { s.clone(); s.config("core.worktree="+s.project, perWorktree) }},
	{"relative core.worktree", func(s *site) { s.clone(); s.config("core.worktree=..", perWorktree) }},
	{"core.worktree in config.worktree", func(s *site) {
		s.clone()
		s.config(perWorktree)
		s.Write(s.gitDir+"/config.worktree", "[core]\nworktree = ..\nworktree = "+s.project+"\n") // Git copies one that is there twice
	}},
	{"core.worktree included and global", func(s *site) {
		s.clone()
		s.config(perWorktree, "include.path=more")
		s.configIn(s.gitDir+"/more", "core.worktree="+s.project)
		s.configIn(s.global(), "core.worktree=..")
	}},
	{"sparse", func(s *site) { s.clone(); s.Git(s.project, "sparse-checkout", "set", "lib") }},
	{"SHA-256", func(s *site) {
		s.project = s.Repo("shop", "--object-format=sha256")
		s.checkout, s.gitDir = s.project, s.Path("shop/.git")
		s.Commit(s.project, "lib/code.txt", "code\n")
	}},
	{"shallow", func(s *site) { s.clone("--depth=1") }},
	{"partial", func(s *site) {
		s.Git("origin", "config", "uploadpack.allowFilter", "true")
		s.clone("--filter=blob:none", "--bare")
		s.checkout, s.gitDir = "", s.project
	}},
	{"home inside", func(s *site) {
		s.clone()
		home := filepath.Join(s.project, ".multichat")
		rig.Must(s.T, os.Rename(s.Home, home))
		s.World = s.With("MULTICHAT_HOME=" + home)
		s.Home = home
	}},
	{"reftable, core.worktree", func(s *site) {
		s.useNewGit()
		s.clone("--ref-format=reftable")
		s.config("core.worktree="+s.project, perWorktree)
	}},
	{"relative worktrees wanted", func(s *site) { s.useNewGit(); s.clone(); s.config("worktree.useRelativePaths=true") }},
	{"relative worktrees in use", func(s *site) {
		s.useNewGit()
		s.configIn(s.global(), "worktree.useRelativePaths=true")
		s.linked()
	}},
}

func (s *site) bare() {
	s.clone("--bare")
	s.checkout, s.gitDir = "", s.project
}

func (s *site) linked() {
	s.clone()
	s.Git(s.project, "worktree", "add", "-q", "-b", "side", s.Path("side"))
	s.project, s.checkout = s.Path("side"), s.Path("side")
}

func (s *site) submodule() {
	s.Git(s.Repo("outer"), "submodule", "-q", "add", s.Path("origin"), "shop")
	s.project, s.checkout, s.gitDir = s.Path("outer/shop"), s.Path("outer/shop"), s.Path("outer/.git/modules/shop")
}

// habits are settings under which Git writes more than it was asked to.
var habits = []trait{
	{"split index", func(s *site) {
		s.config("core.splitIndex=true", "splitIndex.sharedIndexExpire=now", "core.untrackedCache=true")
		if s.checkout != "" {
			s.Git(s.checkout, "update-index", "--split-index")
		}
	}},
	{"eager housekeeping", func(s *site) {
		s.config("gc.auto=1", "gc.autoPackLimit=1", "gc.autoDetach=false", "maintenance.auto=true", "maintenance.autoDetach=false",
			"maintenance.commit-graph.enabled=true", "maintenance.commit-graph.auto=-1", "fetch.writeCommitGraph=true")
	}},
	{"file monitor", func(s *site) {
		s.config("core.fsmonitor=" + s.Script("monitor", "touch "+s.Path("monitor-ran")+"; exit 1"))
	}},
	{"recorded resolutions and reflogs", func(s *site) { s.config("rerere.enabled=true", "core.logAllRefUpdates=always") }},
	{"inherited variables", func(s *site) {
		other := s.Repo("other")
		s.inherited = []string{
			"GIT_DIR=" + other + "/.git", "GIT_COMMON_DIR=" + other + "/.git", "GIT_WORK_TREE=" + other, "GIT_INDEX_FILE=" + other + "/.git/index",
			"GIT_OBJECT_DIRECTORY=" + other + "/.git/objects", "GIT_CONFIG=" + other + "/.git/config", "GIT_LITERAL_PATHSPECS=1",
			"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=core.worktree", "GIT_CONFIG_VALUE_0=" + other,
			"GIT_CONFIG_PARAMETERS='core.worktree'='" + other + "' 'submodule.recurse'='true' 'gc.auto'='1'",
		}
	}},
}

// Each layout has a session. In a longer run they all go on to the rest of its life, and otherwise a few do.
func TestNothingOutsideTheWorkspaceChanges(t *testing.T) {
	t.Parallel()
	few := []string{"core.worktree", "submodule, settings per worktree", "reftable, core.worktree", "partial"}
	for _, layout := range layouts {
		t.Run(layout.name, func(t *testing.T) {
			if l := begin(t, layout, habits); os.Getenv("MULTICHAT_TEST_ROUNDS") != "" || slices.Contains(few, layout.name) {
				l.goOn()
			}
		})
	}
}

// One setting can mask another, so longer runs try them in part, and on either Git.
func TestNothingChangesUnderAnyMixOfSettings(t *testing.T) {
	t.Parallel()
	seed, _ := strconv.ParseUint(os.Getenv("MULTICHAT_TEST_SEED"), 10, 64)
	rounds, _ := strconv.Atoi(os.Getenv("MULTICHAT_TEST_ROUNDS"))
	random := rand.New(rand.NewPCG(seed, 0))
	for round := range max(rounds, 1) {
		layout := layouts[random.IntN(len(layouts))]
		name, mix := fmt.Sprintf("seed %d round %d %s", seed, round, layout.name), []trait{}
		for _, habit := range append([]trait{{"newer Git", (*site).useNewGit}}, habits...) {
			if random.IntN(2) == 0 {
				name, mix = name+"+"+habit.name, append(mix, habit)
			}
		}
		t.Run(name, func(t *testing.T) { begin(t, layout, mix).goOn() })
	}
}

//go:build unix

package projects

import (
	"os"
	"path/filepath"
	"testing"

	"multichat/test/rig"
)

// needPackage is the folder of an npm package that .ci/install has put in place.
func needPackage(t *testing.T, name string) string {
	rig.Need(t, "npm")
	dir := filepath.Join(os.Getenv("MULTICHAT_TEST_PACKAGES"), name)
	if _, err := os.Stat(dir); err != nil || !filepath.IsAbs(dir) {
		rig.Lacks(t, name+" (MULTICHAT_TEST_PACKAGES)")
	}
	return dir
}

// nodeProject has an app whose test runs a tool and a library from the same repository.
func nodeProject(t *testing.T, version string) store {
	s := newStore(t)
	s.World = s.With("npm_config_offline=true", "npm_config_audit=false", "npm_config_update_notifier=false")
	for name, text := range map[string]string{
		".gitignore":                 "node_modules/\n",
		".worktreeinclude":           "node_modules/\n",
		"packages/lib/package.json":  `{"name": "@shop/lib", "version": "1.0.0"}`,
		"packages/lib/index.js":      "module.exports = 10\n",
		"packages/tool/package.json": `{"name": "tool", "version": "1.0.0", "bin": "bin/cli.js", "dependencies": {"@shop/lib": "` + version + `"}}`,
		"packages/tool/say.js":       "console.log('price', require('@shop/lib'))\n",
		"packages/tool/bin/cli.js":   "#!/usr/bin/env node\nrequire('../say.js')\n",
	} {
		s.Write(s.at(name), text)
	}
	return s
}

func TestAnNpmWorkspaceWithHuskyTestsTheSessionsCode(t *testing.T) {
	husky := needPackage(t, "husky")
	s := nodeProject(t, "*")
	s.Exec("cp", "-R", husky, s.Path("package")).OK()
	s.Exec("tar", "-czf", s.at("husky.tgz"), "package").OK()
	s.Write(s.at("package.json"), `{"workspaces": ["packages/*"], "scripts": {"prepare": "husky", "test": "tool"}, "devDependencies": {"husky": "file:husky.tgz"}}`)
	s.In(s.repo).Exec("npm", "install").OK()
	s.Write(s.at(".husky/pre-commit"), "echo \"the user's hook\"\n")
	s.commitAll(s.repo)
	before := s.usersFiles()

	chat := s.start()
	rig.Omits(t, chat.Banner, "Could not", "Left out", "lacks")
	chat.Do("echo 'module.exports = 11' > packages/lib/index.js")
	rig.Contains(t, chat.Do("npm test"), "price 11")
	chat.Do("echo 'tool; exit 1' > .husky/pre-commit")
	rig.Contains(t, chat.Send("git commit -am Price").Output, "price 11", "husky - pre-commit script failed")
	chat.Do("git checkout -q .husky")
	rig.Contains(t, chat.Do("git commit -am Price"), "the user's hook")
	rig.Equal(t, "the changes", chat.Do("git status --porcelain"), "")
	rig.Equal(t, "the user's files", s.usersFiles(), before)
	chat.Exit().OK()

	s.Run("merge", chat.ID).OK()
	s.Write(filepath.Join(chat.Workspace, ".husky/_/h"), "as another release of husky writes it\n")
	rig.Equal(t, "what stays", s.onlyCopies(chat.ID), "")
}

func TestAPnpmWorkspaceNeverLeadsToTheUsersCode(t *testing.T) {
	pnpm := filepath.Join(needPackage(t, "pnpm"), "bin/pnpm.cjs")
	s := nodeProject(t, "workspace:*")
	s.Write(s.at("pnpm-workspace.yaml"), "packages: [packages/*]\n")
	s.Write(s.at("package.json"), `{"dependencies": {"tool": "workspace:*"}}`)
	s.In(s.repo).Exec("node", pnpm, "install").OK()
	s.commitAll(s.repo)
	const launcher = "node_modules/.bin/tool"
	rig.Contains(t, s.Read(s.at(launcher)), s.repo)

	chat := s.start()
	rig.Equal(t, "the tool", chat.Do("echo 'module.exports = 11' > packages/lib/index.js && "+launcher), "price 11")
	rig.Omits(t, s.Read(filepath.Join(chat.Workspace, launcher)), s.repo)
}

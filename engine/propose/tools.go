package propose

import (
	"cmp"
	"encoding/json"
	"path"
	"regexp"
	"slices"
	"strings"
)

// runners have a task in which the project itself says how it is tested.
var runners = []tool{
	{"make", task("make", "GNUmakefile", "makefile", "Makefile")},
	{"just", task("just", "justfile", "Justfile", ".justfile")},
}

var languages = []tool{
	{"go", always("go test ./...", "go.mod")},
	{"rust", cargo},
	{"node", node},
	{"deno", always("deno test", "deno.json", "deno.jsonc")},
	{"python", python},
	{"jvm", jvm},
	{"dotnet", dotnet},
	{"ruby", ruby},
	{"php", php},
	{"dart", dart},
	{"elixir", always("mix test", "mix.exs")},
	{"swift", always("swift test", "Package.swift")},
	{"zig", always("zig build test", "build.zig")},
}

func always(command string, names ...string) func(folder) (string, string) {
	return func(f folder) (string, string) { return command, f.first(names...) }
}

func task(program string, names ...string) func(folder) (string, string) {
	return func(f folder) (string, string) {
		from := f.first(names...)
		for _, target := range []string{"test", "check"} {
			if regexp.MustCompile(`(?m)^` + target + `( [^:=\n]*)?::?([^:=]|$)`).MatchString(f.read(from)) {
				return program + " " + target, from
			}
		}
		return "", ""
	}
}

func cargo(f folder) (command, from string) {
	if strings.Contains(f.read("Cargo.toml"), "[workspace]") { // or only its root package would be tested
		return "cargo test --workspace", "Cargo.toml"
	}
	return "cargo test", f.first("Cargo.toml")
}

// A manifest is a package.json or a composer.json.
type manifest struct {
	Scripts        map[string]any `json:"scripts"`
	PackageManager string         `json:"packageManager"`
}

func (f folder) manifest(name string) (m manifest) {
	_ = json.Unmarshal([]byte(f.read(name)), &m) // a broken one has no scripts
	return m
}

func node(f folder) (command, from string) {
	own := f.manifest("package.json")
	locks := map[string]string{"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun", "bun.lockb": "bun"}
	manager, _, _ := strings.Cut(own.PackageManager, "@")
	if !slices.Contains([]string{"npm", "pnpm", "yarn", "bun"}, manager) {
		manager = cmp.Or(locks[path.Base(f.nearest("pnpm-lock.yaml", "yarn.lock", "bun.lock", "bun.lockb", "package-lock.json"))], "npm")
	}
	if test, _ := own.Scripts["test"].(string); test != "" && !strings.Contains(test, "no test specified") {
		return testScript(manager, test), "package.json"
	}
	for _, script := range []string{"check", "typecheck", "build", "lint"} {
		if own.Scripts[script] != nil {
			return manager + " run " + script, "package.json"
		}
	}
	return "", ""
}

// testScript runs the tests once, also where they would watch for changes.
func testScript(manager, script string) string {
	command, once := manager+" test", ""
	if manager == "bun" { // bun test is its own runner
		command = "bun run test"
	}
	switch {
	case strings.HasSuffix(script, "react-scripts test"), strings.HasSuffix(script, "--watchAll"):
		once = " --watchAll=false"
	case strings.HasSuffix(" "+script, " ng test"), strings.HasSuffix(script, "--watch"):
		once = " --watch=false"
	}
	if once != "" && manager == "npm" {
		once = ` "--"` + once // PowerShell keeps a bare -- from npm.ps1
	}
	return command + once
}

func python(f folder) (command, from string) {
	program := "python3"
	switch venv := f.nearest(".venv"); {
	case venv != "" && f.shell.Windows:
		program = f.shell.program(venv + "/Scripts/python")
	case venv != "":
		program = f.shell.program(venv + "/bin/python")
	case f.shell.Windows:
		program = "python"
	}
	pytest := program + " -m pytest"
	managers := map[string]string{"uv.lock": "uv", "poetry.lock": "poetry", "pdm.lock": "pdm", "Pipfile.lock": "pipenv"}
	if manager := managers[path.Base(f.nearest("uv.lock", "poetry.lock", "pdm.lock", "Pipfile.lock"))]; manager != "" {
		program, pytest = manager+" run python", manager+" run pytest"
	}
	manifests := []string{"pyproject.toml", "setup.cfg", "setup.py", "tox.ini", "Pipfile", "requirements-dev.txt", "requirements.txt"}
	if from = f.first("pytest.ini"); from != "" {
		return pytest, from
	}
	if i := slices.IndexFunc(manifests, func(name string) bool { return strings.Contains(f.read(name), "pytest") }); i >= 0 {
		return pytest, manifests[i]
	}
	switch {
	case f.first("manage.py") != "":
		return program + " manage.py test", "manage.py"
	case f.first("tests", "test", "conftest.py") != "":
		return pytest, f.first(manifests...)
	}
	return "", ""
}

func jvm(f folder) (command, from string) {
	wrapped := func(program, script, extension string) string {
		if f.shell.native() {
			script += extension
		}
		if wrapper := f.nearest(script); wrapper != "" {
			return f.shell.program(wrapper)
		}
		return program
	}
	if from = f.first("build.gradle.kts", "build.gradle", "settings.gradle.kts", "settings.gradle"); from != "" {
		return wrapped("gradle", "gradlew", ".bat") + " test", from
	}
	if from = f.first("pom.xml"); from != "" {
		return wrapped("mvn", "mvnw", ".cmd") + " -B test", from
	}
	return "", ""
}

func dotnet(f folder) (command, from string) {
	found := slices.Concat(f.ending(".sln", ".slnx"), f.ending(".csproj", ".fsproj", ".vbproj"))
	switch {
	case len(found) == 0:
		return "", ""
	case len(found) > 1 && isPlain(found[0]): // it does not choose among several
		return "dotnet test " + found[0], found[0]
	}
	return "dotnet test", found[0]
}

func ruby(f folder) (command, from string) {
	switch {
	case f.first(".rspec", "spec") != "":
		command = "bundle exec rspec"
	case f.first("Rakefile") != "" && f.first("test") != "":
		command = "bundle exec rake test"
	}
	return command, f.first("Gemfile")
}

func php(f folder) (command, from string) {
	if f.manifest("composer.json").Scripts["test"] != nil {
		return "composer test", "composer.json"
	}
	return "composer exec phpunit", f.first("phpunit.xml", "phpunit.xml.dist")
}

func dart(f folder) (command, from string) {
	if strings.Contains(f.read("pubspec.yaml"), "sdk: flutter") {
		return "flutter test", "pubspec.yaml"
	}
	return "dart test", f.first("pubspec.yaml")
}

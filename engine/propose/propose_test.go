package propose

import (
	"cmp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"multichat/engine/classify"
)

func TestChecks(t *testing.T) {
	const tested = `={"scripts": {"test": "vitest"}}`
	unix, gitBash := Shell{Syntax: classify.POSIX}, Shell{classify.POSIX, true}
	powerShell, cmd := Shell{classify.PowerShell, true}, Shell{classify.Cmd, true}
	for _, c := range []struct {
		files string // NAME or NAME=TEXT, with | between them
		dir   string
		shell Shell
		want  string // with | between them
	}{
		{files: "README.md"},
		{files: "go.mod", want: "go test ./..."},
		{files: "Cargo.toml", want: "cargo test"},
		{files: "Cargo.toml=[workspace]|core/Cargo.toml", want: "cargo test --workspace"},

		{files: "package.json" + tested, want: "npm test"},
		{files: "package.json=\ufeff" + tested[1:] + "|yarn.lock", want: "yarn test"},
		{files: "package.json" + tested + "|bun.lock", want: "bun run test"},
		{files: `package.json={"packageManager": "pnpm@9.1.0", "scripts": {"test": "jest"}}|package-lock.json`, want: "pnpm test"},
		{files: `package.json={"packageManager": "touch x;@1", "scripts": {"test": "jest"}}`, want: "npm test"},
		{files: `package.json={"scripts": {"test": "echo \"Error: no test specified\" && exit 1"}}`},
		{files: `package.json={"scripts": {"test": "echo \"Error: no test specified\" && exit 1", "lint": "x", "build": "x"}}`, want: "npm run build"},
		{files: `package.json={"scripts": {"test": "react-scripts test"}}`, want: `npm test "--" --watchAll=false`},
		{files: `package.json={"scripts": {"test": "ng test"}}|yarn.lock`, want: "yarn test --watch=false"},
		{files: "package.json={"},

		{files: "pyproject.toml=[tool.pytest.ini_options]", want: "python3 -m pytest"},
		{files: "pytest.ini", shell: cmd, want: "python -m pytest"},
		{files: "pytest.ini|.venv/pyvenv.cfg", want: "./.venv/bin/python -m pytest"},
		{files: "pytest.ini|.venv/pyvenv.cfg", shell: powerShell, want: `.\.venv\Scripts\python -m pytest`},
		{files: "pyproject.toml|uv.lock|.venv/pyvenv.cfg|tests/test_a.py", want: "uv run pytest"},
		{files: "manage.py|poetry.lock|pyproject.toml", want: "poetry run python manage.py test"},
		{files: "requirements.txt"},

		{files: "build.gradle.kts|gradlew|gradlew.bat|app/build.gradle.kts", want: "./gradlew test"},
		{files: "build.gradle|gradlew|gradlew.bat", shell: powerShell, want: `.\gradlew.bat test`},
		{files: "build.gradle|gradlew|gradlew.bat", shell: gitBash, want: "./gradlew test"},
		{files: "build.gradle|gradlew|gradlew.bat", shell: Shell{Syntax: classify.PowerShell}, want: "./gradlew test"},
		{files: "build.gradle|gradlew", shell: cmd, want: "gradle test"},
		{files: "pom.xml|mvnw|mvnw.cmd", shell: cmd, want: `.\mvnw.cmd -B test`},
		{files: "pom.xml", want: "mvn -B test"},
		{files: "Shop.sln|Shop/Shop.csproj", want: "dotnet test"},
		{files: "Shop.csproj|Shop.sln", want: "dotnet test Shop.sln"},
		{files: "$(x).sln|b.csproj", want: "dotnet test"},
		{files: "Gemfile|spec/a_spec.rb", want: "bundle exec rspec"},
		{files: `composer.json={"scripts": {"test": ["phpunit"]}}`, want: "composer test"},
		{files: "pubspec.yaml=  sdk: flutter", want: "flutter test"},

		{files: "Makefile=all:\r\ntest: all\r\n|go.mod", want: "make test|go test ./..."},
		{files: "Makefile=test:|go.mod", shell: powerShell, want: "go test ./...|make test"},
		{files: "Makefile=test := 1\ntest-e2e:\ncheck:\n", want: "make check"},
		{files: "Makefile=.PHONY: test\ntest ::= 1\n"},
		{files: "justfile=test *args:\n", want: "just test"},

		{files: "pnpm-lock.yaml|apps/web/package.json" + tested + "|go.mod", dir: "apps/web", want: "pnpm test"},
		{files: "gradlew.bat|settings.gradle|app/build.gradle", dir: "app", shell: cmd, want: `..\gradlew.bat test`},
		{files: "go.mod|cmd/shop/main.go", dir: "cmd/shop", want: "cd ../.. && go test ./..."},
		{files: "package.json" + tested + "|web/package.json" + tested + "|examples/go.mod|a b/go.mod", want: "npm test"},
		{files: "api/go.mod|web/package.json" + tested, want: "cd api && go test ./... && cd ../web && npm test|cd api && go test ./...|cd web && npm test"},
		{files: "go.mod|package.json" + tested, shell: powerShell, want: "go test ./...; if (-not $?) { exit 1 }; npm test|go test ./...|npm test"},
	} {
		files := fstest.MapFS{}
		for file := range strings.SplitSeq(c.files, "|") {
			name, text, _ := strings.Cut(file, "=")
			files[name] = &fstest.MapFile{Data: []byte(text)}
		}
		var got []string
		for _, check := range Checks(files, cmp.Or(c.dir, "."), cmp.Or(c.shell, unix)) {
			if got = append(got, check.Command); slices.Contains(check.From, "") || len(check.From) == 0 {
				t.Errorf("%q comes from %q", check.Command, check.From)
			}
		}
		if strings.Join(got, "|") != c.want {
			t.Errorf("%q in %q for %v gives %q, want %q", c.files, c.dir, c.shell, got, c.want)
		}
	}
}

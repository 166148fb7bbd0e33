package race

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"multichat/engine/session"
	"multichat/gitops"
)

func outcome(passes bool) *Outcome {
	if passes {
		return &Outcome{Check: &session.Check{State: session.CheckPassed}}
	}
	return &Outcome{Check: &session.Check{State: session.CheckFailed, Failure: "exit 1"}}
}

// The model is the rules as the docs give them, whatever the judge says.
func TestOnlyASoundContestantWins(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := Record{Phase: Open, Check: Check{Command: "test"}, Base: outcome(rapid.Bool().Draw(t, "green base")), Verdict: &Verdict{Asked: []Sum{"a", "b", "c"}}}
		for _, sum := range rapid.Permutation(r.Verdict.Asked).Draw(t, "verdict")[rapid.IntRange(0, 3).Draw(t, "left out"):] {
			r.Verdict.Ranking = append(r.Verdict.Ranking, Opinion{Sum: sum})
		}
		rows := map[Name]int{}
		for i := range rapid.IntRange(1, 6).Draw(t, "contestants") {
			c := Contestant{
				Name: Name(fmt.Sprint(i)), End: rapid.SampledFrom([]State{Done, Done, Crashed, TimedOut}).Draw(t, "end"), Result: &Result{},
				Work: Work{Tree: "tree", Sum: rapid.SampledFrom([]Sum{"", "a", "b", "c"}).Draw(t, "change"), Size: gitops.Size{Added: rapid.IntRange(1, 3).Draw(t, "size")}},
			}
			passes, needsItsTests := rapid.Bool().Draw(t, "passes"), rapid.Bool().Draw(t, "needs its tests")
			if rows[c.Name] = 4; c.Work.Sum != "" {
				c.Result.Outcome = *outcome(passes)
			}
			if c.Work.Sum != "" && passes {
				c.Result.BaseTests = outcome(!needsItsTests)
				rows[c.Name] = map[bool]int{true: 3, false: map[bool]int{true: 1, false: 2}[c.End == Done]}[needsItsTests]
			}
			r.Contestants = append(r.Contestants, c)
		}
		v := r.View(time.Now(), func(Contestant) Live { return Live{} })
		if !slices.IsSortedFunc(v.Contestants, func(a, b Entry) int { return rows[a.Name] - rows[b.Name] }) {
			t.Fatalf("the order is %+v, for the rows %v", v.Contestants, rows)
		}
		best := v.Contestants[0].Name
		if canWin := rows[best] == 1 || rows[best] == 2 && r.Base.Failed(); canWin != (v.Winner == best) || !canWin && v.Winner != "" {
			t.Fatalf("the winner is %q, and the best is %s, of row %d", v.Winner, best, rows[best])
		}
		for _, e := range v.Contestants {
			if e.TouchedTests != (rows[e.Name] == 3) || !strings.HasSuffix(e.Reason, ".") || strings.Contains(e.Reason, "%!") {
				t.Fatalf("%+v is of row %d", e, rows[e.Name])
			}
		}
	})
}

func TestWhichFilesAreTests(t *testing.T) {
	for _, file := range strings.Fields(`login_test.go test_login.py tests.py pkg/conftest.py src/login.test.tsx a.spec.ts login_spec.rb login.cy.js
		LoginTest.java LoginTests.cs TestLogin.kt HTTPTest.php LoginIT.java LoginSpec.scala url_unittest.cc test.sh run-tests.sh Login.Tests.ps1 a.snap a.feature a.bats
		test/a.js tests/unit/a.rs src/__tests__/a.js spec/models/a.rb app/src/androidTest/A.kt Shop.Tests/A.cs ShopUITests/A.swift t/basic.t pkg/testdata/in.json Tests/A.swift e2e/a.ts`) {
		if !IsTest(file) {
			t.Errorf("%s is not taken for a test", file)
		}
	}
	for _, file := range strings.Fields(`latest.go contest.py src/attestation.js protests/a.go testimonials/a.html openapi_spec.py api.spec.yaml app.spec Makefile .gitignore
		EDIT.java inspect.rb src/t.go package.json testing.md`) {
		if IsTest(file) {
			t.Errorf("%s is taken for a test", file)
		}
	}
}

func TestAProjectInAFolderOfTestsIsNotAllTests(t *testing.T) {
	var r Record
	r.Project.Subfolder = "tests"
	edit := gitops.Change{Old: gitops.Version{Mode: "100644", Object: "1"}}
	if w := r.WorkOf("", gitops.Size{}, map[string]gitops.Change{"tests/main.go": edit, "tests/main_test.go": edit, "tests/new_test.go": {}}); !slices.Equal(w.Tests, []string{"tests/main_test.go"}) {
		t.Errorf("its changed tests are %v", w.Tests)
	}
}

func TestARaceIsNamedAfterItsTask(t *testing.T) {
	for task, want := range map[string]string{
		"fix the flaky login test": "fix-the-flaky", "## Goal\nDon't crash, ever. Then more": "dont-crash-ever", "修复登录": "修复登录", "?!": "race",
		"--rm ../x": "rm-x", strings.Repeat("a", 50): strings.Repeat("a", 32), "race 0123456789ab": "race",
	} {
		if got := nameOf(task); got != want {
			t.Errorf("%q gives %q, want %q", task, got, want)
		}
	}
}

package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"multichat/engine/ops"
	"multichat/engine/plain"
	"multichat/engine/race"
	"multichat/engine/session"
)

func (a *app) printRaces(list ops.RaceList) {
	for _, warning := range list.Warnings {
		fmt.Fprintln(a.errOut, "Warning: "+plain.Text(warning))
	}
	if len(list.Races) == 0 {
		a.say("There is no race. Start one with: multichat race start TASK --with claude --with codex")
		return
	}
	rows := [][]string{{"RACE", "STATE", "RESULT", "AGE", "PROJECT", "WITH"}}
	for _, r := range list.Races {
		rows = append(rows, []string{r.Name, string(r.State), r.Result(), plain.Duration(time.Since(r.Started)), r.ProjectName, plain.Join(r.With)})
	}
	a.table(rows)
	for i, score := range list.Tally {
		if i == 0 || score.Project != list.Tally[i-1].Project {
			a.say("\nIn %s:", score.Project)
			rows = [][]string{{"WHO", "PICKED", "PASSED", "ATTEMPTS"}}
		}
		rows = append(rows, []string{score.Who, strconv.Itoa(score.Picked), strconv.Itoa(score.Passed), strconv.Itoa(score.Attempts)})
		if i+1 == len(list.Tally) || score.Project != list.Tally[i+1].Project {
			a.table(rows)
		}
	}
}

func (a *app) printStarted(v race.View) {
	a.say("Started the race %s at %s, for %s.", v.Name, v.BaseSHA.Short(), v.Into)
	for _, e := range v.Contestants {
		a.say("  %-7s  %s", sessionOf(e), e.Name)
	}
	for _, note := range v.Notes {
		a.say("%s", note)
	}
	a.say("Follow it in the dashboard, or with: %s", v.Command("wait"))
}

func sessionOf(e race.Entry) string {
	if e.Slot != 0 {
		return e.Slot.String()
	}
	return string(e.Session)
}

func (a *app) printRace(v race.View) {
	a.say("%s is %s: %s", v.Name, v.State, plain.Line(v.Title))
	a.say("%s\n", v.Setting())
	rows := [][]string{{"#", "CONTESTANT", "STATE", "CHECK", "CHANGE", "TIME", "TOKENS", "SESSION"}}
	for _, e := range v.Contestants {
		rank, tokens := "", ""
		if e.Rank > 0 {
			rank = strconv.Itoa(e.Rank)
		}
		if e.Usage != nil {
			tokens = e.Usage.Tokens()
		}
		rows = append(rows, []string{rank, string(e.Name), string(e.State), e.CheckWord(), e.Change(), e.Time(), tokens, sessionOf(e)})
	}
	a.table(rows)
	a.say("")
	for _, e := range v.Contestants {
		lines := reasonLines(e)
		if l := v.Landing; e.NotLanded != "" && l != nil && l.Session == e.Session && l.FailedCheck() {
			lines = append(lines, "The landing's log is "+plain.Line(l.Log))
		}
		if len(lines) > 0 {
			a.say("%s: %s", e.Name, strings.Join(lines, "\n  "))
		}
	}
	for _, note := range v.Notes {
		a.say("%s", note)
	}
	if v.Landing != nil && !slices.ContainsFunc(v.Contestants, func(e race.Entry) bool {
		return e.Session == v.Landing.Session && (e.NotLanded != "" || e.State == race.Gone)
	}) {
		a.say("%s", v.Landing)
	}
	if next := nextStep(v); next != "" {
		a.say("%s", next)
	}
}

func reasonLines(e race.Entry) (lines []string) {
	add := func(label, text string) {
		if text != "" {
			lines = append(lines, label+plain.Line(text))
		}
	}
	add("", e.Reason)
	add("", askedOf(e))
	add("The judge: ", e.Verdict)
	if failed := cmp.Or(e.BaseTests, e.Check); failed != nil && failed.Failure != "" {
		add("Its log is ", failed.Log)
	}
	if e.State == race.Empty || e.State == race.Crashed {
		add("Its last words: ", e.LastWords())
	}
	if e.Aside != nil {
		add("Those files are under ", e.Aside.Folder)
	}
	add("It was kept: ", e.Kept)
	return lines
}

func nextStep(v race.View) string {
	switch {
	case v.State == race.Landed:
		return ""
	case v.Picked != "" && v.State != race.Landing:
		return fmt.Sprintf("\n%s has been landed. To put the others away: %s", v.Picked, v.Command("pick"))
	case v.State.Busy():
		return "\nWait for it with: " + v.Command("wait")
	case len(v.Entry(v.Winner).Conflicts) > 0:
		return fmt.Sprintf("\n%s ranks first, but conflicts with %s. To hand that back to it: multichat sync %s --ask\nOr pick another by name.", v.Winner, v.Into, sessionOf(v.Entry(v.Winner)))
	case v.Entry(v.Winner).NotLanded != "":
		return fmt.Sprintf("\n%s ranks first, but did not land. To send it why: %s\nOr pick another by name.", v.Winner, v.Command("send", "--failures", "--to", string(v.Winner)))
	case v.Winner == "":
		return "\nThere is no winner. To send each its own failure: " + v.Command("send", "--failures")
	}
	return fmt.Sprintf("\nThe winner is %s. Read its work with: multichat diff %s\nLand it with: %s", v.Winner, sessionOf(v.Entry(v.Winner)), v.Command("pick"))
}

func askedOf(e race.Entry) string {
	if e.State != race.NeedsYou {
		return ""
	}
	return fmt.Sprintf("It asks: %s", plain.Clip(e.Gist(), 200))
}

// raceNews is what someone who waits should hear at once.
func raceNews(v race.View) (news []string) {
	news = slices.Clone(v.Notes)
	for _, e := range v.Contestants {
		if asked := askedOf(e); asked != "" {
			news = append(news, fmt.Sprintf("%s needs you in %s. %s\n  Answer in the dashboard's inbox, or with: multichat attach %[2]s", e.Name, e.Slot, asked))
		}
	}
	return news
}

func raceProgress(v race.View) string {
	var parts []string
	for _, e := range v.Contestants {
		word := string(e.State)
		if e.State == race.Done {
			word = cmp.Or(e.CheckWord(), word)
		}
		parts = append(parts, fmt.Sprintf("%s %s", e.Name, strings.ToLower(strings.ReplaceAll(word, "_", " "))))
	}
	if v.State == race.Judging {
		parts = []string{"the judge is ranking them"}
	}
	return plain.Clip(v.Name+": "+strings.Join(parts, ", ")+"...", 76)
}

func (a *app) printPicked(v race.View) {
	switch {
	case v.Landing == nil || v.Landing.State == session.LandingFailed:
		return
	case v.State != race.Landed:
		a.say("%s is in the landing queue. Follow it with: %s", v.Picked, v.Command("wait"))
		return
	}
	a.say("%s", v.Landing)
	var discarded []string
	for _, e := range v.Contestants {
		switch {
		case e.Name == v.Picked || e.State == race.Gone && e.Kept == "":
		case e.Kept != "":
			a.say("Kept the worktree of %s (%s): %s.", e.Name, e.Session, e.Kept)
		default:
			discarded = append(discarded, fmt.Sprintf("%s  %s", e.Session, e.Name))
		}
	}
	if discarded != nil {
		a.say("Discarded the others. For %s, multichat restore brings one back:%s", a.home.Settings().Trash.InWords(), plain.Listed(discarded))
	}
}

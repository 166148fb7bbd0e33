package race

import (
	"cmp"
	"slices"
)

// A Score is how one agent or model has done in one project. Each contestant with a result counts, so one race can add several attempts.
type Score struct {
	Project     string `json:"project"`
	ProjectName string `json:"projectName"`
	Who         string `json:"who"`
	Attempts    int    `json:"attempts"`
	Passed      int    `json:"passed" jsonschema:"With a change, and with the base's tests."`
	Picked      int    `json:"picked"`
}

// Tally is by project, and in each the most picked first.
func Tally(races []Record) []Score {
	scores, places := []Score{}, map[[2]string]int{}
	for _, r := range races {
		for _, c := range r.Contestants {
			if !c.Settled() {
				continue
			}
			key := [2]string{r.Project.Origin, c.Who}
			if _, known := places[key]; !known {
				places[key], scores = len(scores), append(scores, Score{Project: r.Project.Origin, ProjectName: r.Project.Name(), Who: c.Who})
			}
			score := &scores[places[key]]
			score.Attempts++
			if c.Result != nil && c.Result.Passed() && !c.TouchedTests() {
				score.Passed++
			}
			if c.Away == Landed || r.Phase == Picked && r.Pick.Contestant == c.Name {
				score.Picked++
			}
		}
	}
	slices.SortFunc(scores, func(a, b Score) int {
		return cmp.Or(cmp.Compare(a.Project, b.Project), b.Picked-a.Picked, b.Passed-a.Passed, cmp.Compare(a.Who, b.Who))
	})
	return scores
}

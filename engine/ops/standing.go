package ops

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"multichat/engine/plain"
	"multichat/engine/session"
	"multichat/gitops"
)

// A Standing is one thing about a session's way to its canonical branch, in the words that every face uses.
type Standing struct {
	Topic Topic
	Word  string // such as PASSED
	Text  string // goes on from the word, but for a conflict's. It is the user's text
	Tone  Tone
}

// Topic is what a standing is about.
type Topic string

// The topics.
const (
	OfLanding  Topic = "Landing"
	OfCheck    Topic = "Check"
	OfConflict Topic = "Conflict"
	OfMerge    Topic = "Merged"
	OfComments Topic = "Comments"
)

// Tone is how good the news is.
type Tone int

// The tones.
const (
	Neutral Tone = iota
	UnderWay
	Good
	Doubtful
	Bad
)

func (s Standing) String() string {
	if s.Topic == OfConflict {
		return s.Text
	}
	return s.Word + " " + s.Text
}

// conflictOpening also begins the warning that says the same.
const conflictOpening = "will conflict with "

// OtherWarnings are those of a session that its standings do not repeat.
func OtherWarnings(v session.View) []string {
	return slices.DeleteFunc(slices.Clone(v.Warnings), func(warning string) bool { return strings.HasPrefix(warning, conflictOpening) })
}

// Standings are a session's, the most telling first.
type Standings []Standing

// StandingsOf names the sessions that it conflicts with by their rows in all.
func StandingsOf(v session.View, all []session.View) (standings Standings) {
	var check, merged, landing Standings
	if v.Check != nil && (!v.Merged || v.Check.State != session.CheckStale) { // that one is no news once the work is in
		check = Standings{CheckStanding(*v.Check)}
	}
	if v.TouchedTests && check != nil && v.Check.State == session.CheckPassed {
		check = Standings{{OfCheck, "TESTS CHANGED", "or deleted, and " + plain.Mask(v.Check.Command) + " passes only so", Doubtful}}
	}
	if v.Merged {
		merged = Standings{{OfMerge, "MERGED", "into " + v.CanonicalRef.Short() + ", with all of its work", Good}}
	}
	l := v.Landing
	if l != nil && (!l.Over() || l.Landed == v.Merged) { // or else the session has gone on since
		landing, merged = Standings{LandingStanding(*l)}, nil
	}
	standings = slices.Concat(landing, merged, check)
	if c := v.Check; c != nil && (l == nil || l.Over()) && (c.State == session.CheckRunning || !v.Merged && l != nil && c.Since.After(l.Since)) {
		standings = slices.Concat(check, landing, merged)
	}
	if n := v.UnsentComments; n > 0 {
		standings = append(standings, Standing{OfComments, "UNSENT", plain.Count(n, "comment") + " on its diff", Doubtful})
	}
	for _, c := range v.Conflicts {
		with, tone := gitops.Ref(c.With).Short(), Bad
		if i := slices.IndexFunc(all, func(other session.View) bool { return string(other.ID) == c.With }); i >= 0 {
			with, tone = all[i].Slot.String(), Doubtful
		} else if c.With != string(v.CanonicalRef) {
			with, tone = "the finished "+c.With, Doubtful
		}
		standings = append(standings, Standing{OfConflict, "CONFLICT", conflictOpening + with + " in " + cmp.Or(plain.Join(c.Files), "a renamed folder"), tone})
	}
	return standings
}

// Brief is what a row has room for: the first standing, and the worst conflict.
func (all Standings) Brief() (brief Standings) {
	for _, s := range all {
		switch last := len(brief) - 1; {
		case last < 0, s.Topic == OfConflict && brief[last].Topic != OfConflict:
			brief = append(brief, s)
		case s.Topic == OfConflict && s.Tone > brief[last].Tone:
			brief[last] = s
		}
	}
	return brief
}

// CheckStanding is how a check stands.
func CheckStanding(c session.Check) Standing {
	command := plain.Mask(c.Command)
	switch {
	case c.State == session.CheckRunning:
		return Standing{OfCheck, "CHECKING", command, UnderWay}
	case c.State == session.CheckPassed:
		return Standing{OfCheck, "PASSED", command, Good}
	case c.State == session.CheckFailed:
		return Standing{OfCheck, "FAILED", fmt.Sprintf("%s (%s)", command, c.Failure), Bad}
	case c.Failure != "":
		return Standing{OfCheck, "STALE", command + " failed, and the files have changed since", Neutral}
	}
	return Standing{OfCheck, "STALE", command + " passed, but the files have changed since", Neutral}
}

// LandingStanding is how a landing stands.
func LandingStanding(l session.Landing) Standing {
	into := "into " + string(l.Into)
	switch {
	case l.State == session.LandingQueued:
		return Standing{OfLanding, "QUEUED", "to land " + into + ": " + l.Step, UnderWay}
	case !l.Over():
		return Standing{OfLanding, "LANDING", into + ": " + l.Step, UnderWay}
	case !l.Landed:
		why := strings.Join(strings.Fields(l.Error), " ")
		if _, rest, found := strings.Cut(why, " conflicts with "); found && l.Code == "MERGE_CONFLICT" { // a branch's name would fill the line
			why = "it conflicts with " + rest
		}
		return Standing{OfLanding, "NOT LANDED", why, Bad}
	}
	landed := Standing{OfLanding, "LANDED", into + " as " + l.Commit.Short() + ".", Good}
	if !l.Changed {
		landed.Text = "already: " + string(l.Into) + " had all of its work."
	} else if !l.Checked {
		landed.Text += " Nothing was checked."
	}
	if l.Kept != "" {
		landed.Text += " It was kept: " + l.Kept + "."
	} else if l.Removed {
		landed.Text += " Its worktree is in the trash."
	}
	return landed
}

package ops

import (
	"strings"
	"testing"
	"time"

	"multichat/engine/session"
)

func TestARowSaysWhatIsMostTelling(t *testing.T) {
	then := time.Now()
	check := func(state session.CheckState, after time.Duration) *session.Check {
		return &session.Check{State: state, Since: then.Add(after)}
	}
	landing := func(state session.LandingState) *session.Landing {
		return &session.Landing{State: state, Landed: state == session.LandingLanded, Since: then}
	}
	other := session.View{Facts: session.Facts{ID: "session-2", Slot: 2}}
	conflicts := []session.Conflict{{With: "session-2", Files: []string{"a"}}, {With: "refs/heads/main", Files: []string{"b", "c"}}}
	for _, c := range []struct {
		view session.View
		want string
	}{
		{session.View{}, ""},
		{session.View{Check: check(session.CheckFailed, 0), Conflicts: conflicts}, "FAILED|will conflict with main in b, c"},
		{session.View{Conflicts: conflicts[:1]}, "will conflict with CHAT-2 in a"},
		{session.View{Check: check(session.CheckPassed, 0), Merged: true}, "MERGED"},
		{session.View{Check: check(session.CheckRunning, 0), Merged: true}, "CHECKING"},
		{session.View{Check: check(session.CheckRunning, time.Second), Landing: landing(session.LandingQueued)}, "QUEUED"},
		{session.View{Check: check(session.CheckPassed, -time.Second), Landing: landing(session.LandingFailed)}, "NOT LANDED"},
		{session.View{Check: check(session.CheckPassed, time.Second), Landing: landing(session.LandingFailed)}, "PASSED"},
		{session.View{Landing: landing(session.LandingFailed), Merged: true}, "MERGED"},
		{session.View{Landing: landing(session.LandingLanded), Merged: true}, "LANDED"},
		{session.View{Landing: landing(session.LandingLanded)}, ""},
	} {
		var got []string
		c.view.CanonicalRef = "refs/heads/main"
		for _, s := range StandingsOf(c.view, []session.View{other}).Brief() {
			if s.Topic == OfConflict {
				s.Word = s.String()
			}
			got = append(got, s.Word)
		}
		if strings.Join(got, "|") != c.want {
			t.Errorf("%+v gives %q, want %q", c.view, got, c.want)
		}
	}
}

func TestAStaleCheckIsNoNewsOfMergedWork(t *testing.T) {
	v := session.View{Check: &session.Check{State: session.CheckStale, Failure: "exit 1"}, Merged: true}
	if got := StandingsOf(v, nil); len(got) != 1 || got[0].Word != "MERGED" {
		t.Errorf("got %v", got)
	}
}

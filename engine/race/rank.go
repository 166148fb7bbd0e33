package race

import (
	"cmp"
	"fmt"
	"slices"

	"multichat/engine/plain"
)

// A class comes before all else in the order, so nothing that a judge says moves a contestant out of its own.
type class int

const (
	landed    class = iota // by the user, without a pick
	passed                 // or there is no check
	cutShort               // it passes, but did not finish
	marked                 // it passes only with the base's tests changed
	pending                // it has no result yet
	unchecked              // its check gave no result that holds
	failed
	empty
	gone
)

func (r Record) classOf(c Contestant) class {
	switch {
	case c.Away == Landed:
		return landed
	case c.Away != "" && (c.Result == nil || c.Work.Sum != ""):
		return gone
	case !c.Settled():
		return pending
	case c.Work.Sum == "" && c.Work.Tree != "":
		return empty
	case c.Result.Failed():
		return failed
	case c.Result.Trouble != "" || r.Check.Command != "" && !c.Result.Passed():
		return unchecked
	case c.Result.BaseTests != nil && !c.Result.BaseTests.Passed():
		return marked
	case c.End != Done:
		return cutShort
	}
	return passed
}

func (k class) survives() bool { return k == passed || k == cutShort || k == marked }

// A Place is a contestant in the order.
type Place struct {
	Contestant
	Agrees []Name // the others with the very same changes
	class  class
	judged int // its place with the judge, from 1; 0 for all if no verdict holds
}

// TouchedTests reports whether it passes only with the base's tests changed or deleted.
func (p Place) TouchedTests() bool { return p.class == marked }

// Order is the contestants, best first.
func (r Record) Order() []Place {
	places := make([]Place, len(r.Contestants))
	holds := r.hasVerdict()
	for i, c := range r.Contestants {
		p := Place{Contestant: c, class: r.classOf(c), Agrees: []Name{}}
		for _, other := range r.Contestants {
			if other.Name != c.Name && c.Work.Sum != "" && other.Work.Sum == c.Work.Sum && c.Settled() && other.Settled() {
				p.Agrees = append(p.Agrees, other.Name)
			}
		}
		if holds && p.class.survives() {
			p.judged = r.Verdict.placeOf(c.Work.Sum)
		}
		places[i] = p
	}
	slices.SortStableFunc(places, func(a, b Place) int {
		_, order := compare(a, b)
		return order
	})
	return places
}

// A ground is what puts one survivor before another.
type ground int

const (
	byClass ground = iota
	byJudge
	byAgreement
	bySize
	byTime
)

func compare(a, b Place) (ground, int) {
	if a.class != b.class || !a.class.survives() {
		return byClass, cmp.Compare(a.class, b.class)
	}
	for on, order := range []int{
		byJudge:     cmp.Compare(a.judged, b.judged),
		byAgreement: cmp.Compare(len(b.Agrees), len(a.Agrees)),
		bySize:      cmp.Or(cmp.Compare(a.Work.Lines(), b.Work.Lines()), cmp.Compare(a.Work.Files, b.Work.Files)),
	} {
		if order != 0 {
			return ground(on), order
		}
	}
	return byTime, cmp.Compare(a.Worked, b.Worked)
}

// Winner is empty while the race runs, and if none can be recommended. Work that was
// cut short can win only if it has turned a red check green, since otherwise a pass says too little.
func (r Record) Winner() Name {
	if r.Phase == Forming || r.Phase == Open && (!r.Settled() || r.NeedsBase() || r.NeedsJudge()) {
		return ""
	}
	if first := r.Order()[0]; first.class <= passed || first.class == cutShort && r.Base.Failed() {
		return first.Name
	}
	return ""
}

// reason says why the contestant at that place in the order is there.
func (r Record) reason(order []Place, at int) string {
	p := order[at]
	var ending string
	if p.End != Done && p.End != "" {
		ending = p.Cause + ". "
	}
	switch p.class {
	case landed:
		return "It has been landed."
	case gone:
		return ending + "Its worktree has been removed."
	case pending:
		return ending + p.Step
	case empty:
		return ending + cmp.Or(p.Result.Trouble, "It changed nothing") + "."
	case failed:
		return fmt.Sprintf("%sIt fails the check: %s.", ending, p.Result.Check.Failure)
	case unchecked:
		return ending + cmp.Or(p.Result.Trouble, "It was not checked") + "."
	case marked:
		if trouble := p.Result.BaseTests.Trouble; trouble != "" {
			return fmt.Sprintf("%sIt passes with tests changed or deleted (%s), and could not be checked without that: %s.", ending, few(p.Work.Tests), trouble)
		}
		return fmt.Sprintf("%sIt passes only with tests changed or deleted: %s.", ending, few(p.Work.Tests))
	case passed, cutShort:
	}
	text := ending + r.standing(order, at)
	if len(p.Work.Tests) > 0 && p.Result.BaseTests != nil {
		text += fmt.Sprintf(" It changes or deletes %s, and passes the base's tests too.", few(p.Work.Tests))
	} else if len(p.Work.Tests) > 0 {
		text += fmt.Sprintf(" It changes or deletes %s.", few(p.Work.Tests))
	}
	return text
}

// standing sets a survivor against the first, and the first against the next that differs from it.
func (r Record) standing(order []Place, at int) string {
	p, first, passes := order[at], order[0], "It passes"
	if r.Check.Command == "" {
		passes = "It has a change"
	}
	if at > 0 && p.Work.Sum == first.Work.Sum {
		return fmt.Sprintf("%s, the very same as that of %s.", map[bool]string{true: "It has a change", false: "It passes with a change"}[r.Check.Command == ""], first.Name)
	} else if at > 0 {
		on, _ := compare(first, p)
		return passes + fmt.Sprintf([...]string{
			byClass: ", behind %s.", byJudge: ", but the judge prefers %s.", byAgreement: ", but more agree with %s.",
			bySize: ", but the change of %s is smaller.", byTime: ", and its change is as large as that of %s, which was sooner.",
		}[on], first.Name)
	}
	next := slices.IndexFunc(order, func(other Place) bool { return other.Work.Sum != p.Work.Sum && other.class == p.class })
	on := byClass
	if next > 0 {
		on, _ = compare(p, order[next])
	}
	switch {
	case on == byAgreement || on == byClass && len(p.Agrees) > 0:
		return fmt.Sprintf("%s, and %s made the very same change.", passes, plain.Join(p.Agrees))
	case on == byClass && len(order) > 1 && order[1].class == marked:
		return "It alone passes with the base's tests."
	case on == byClass && len(order) > 1 && order[1].class > pending && r.Check.Command != "":
		return "It alone passes."
	case on == byClass:
		return passes + "."
	}
	return passes + [...]string{byJudge: ", and the judge ranks it first.", bySize: ", and its change is the smallest.", byTime: ", and was the soonest of those with the smallest change."}[on]
}

func few(paths []string) string {
	const named = 3
	if len(paths) > named {
		return plain.Join(paths[:named]) + " and others"
	}
	return plain.Join(paths)
}

package race

import (
	"cmp"
	"slices"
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
	case c.Away != "" && (c.Result == nil || c.Work.Sum != "" || c.Work.Tree == ""):
		return gone
	case !c.Settled():
		return pending
	case c.Work.Sum == "" && c.Work.Tree != "":
		return empty
	case c.Result.Failed():
		return failed
	case c.Result.Trouble != "" || r.Check.Command != "" && !c.Result.Passed():
		return unchecked
	case c.TouchedTests():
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
	Agrees []Name // the others with the very same changes, unless they are gone
	class  class
	judged int // its place with the judge, from 1; 0 for all if no verdict holds
}

// Order is the contestants, best first.
func (r Record) Order() []Place {
	places := make([]Place, len(r.Contestants))
	holds := r.hasVerdict()
	for i, c := range r.Contestants {
		p := Place{Contestant: c, class: r.classOf(c), Agrees: []Name{}}
		for _, other := range r.Contestants {
			if other.Name != c.Name && c.Work.Sum != "" && other.Work.Sum == c.Work.Sum && c.Settled() && other.Settled() && c.Away != Gone && other.Away != Gone {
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
	if r.undecided() {
		return ""
	}
	if first := r.Order()[0]; first.class <= passed || first.class == cutShort && r.Base.Failed() {
		return first.Name
	}
	return ""
}

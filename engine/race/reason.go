package race

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"multichat/engine/plain"
)

// reason says why the contestant at that place in the order is there.
func (r Record) reason(order []Place, at int) string {
	p := order[at]
	var ending string
	if p.End != Done && p.End != "" {
		ending = p.Cause + ". "
	}
	switch p.class {
	case landed:
		return "It has been landed, without a pick."
	case gone:
		return ending + "Its worktree is gone."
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
	p, first := order[at], order[0]
	say := func(link, clause string) string {
		if r.Check.Command == "" {
			return strings.ToUpper(clause[:1]) + clause[1:] + "."
		}
		return "It passes, " + link + " " + clause + "."
	}
	if at > 0 && p.Work.Sum == first.Work.Sum {
		return say("and", "its change is the very same as that of "+string(first.Name))
	} else if at > 0 {
		on, _ := compare(first, p)
		return say("but", fmt.Sprintf([...]string{
			byClass: "it ranks behind %s", byJudge: "the judge prefers %s", byAgreement: "more agree with %s",
			bySize: "the change of %s is smaller", byTime: "a change of the same size came sooner from %s",
		}[on], first.Name))
	}
	on := byClass
	if next := slices.IndexFunc(order, func(other Place) bool { return other.Work.Sum != p.Work.Sum && other.class == p.class }); next > 0 {
		on, _ = compare(p, order[next])
	}
	switch {
	case on == byAgreement || on == byClass && len(p.Agrees) > 0:
		return say("and", "the very same change came from "+plain.Join(p.Agrees))
	case on != byClass:
		return say("and", [...]string{byJudge: "the judge ranks it first", bySize: "its change is the smallest", byTime: "it was the soonest of those with the smallest change"}[on])
	case r.Check.Command == "":
		return "It has made a change."
	case len(order) > 1 && order[1].class == marked:
		return "It alone passes with the base's tests."
	case len(order) > 1 && order[1].class > pending:
		return "It alone passes."
	}
	return "It passes."
}

// remarks change no rank, but should be known before a pick. Each begins with a space.
func (r Record) remarks(c Contestant, conflicts []string) (text string) {
	if c.Result == nil || c.Away != "" {
		return ""
	}
	if l := c.Refused(); l != nil && l.Code != "MERGE_CONFLICT" {
		text += fmt.Sprintf(" It did not land: %s.", strings.TrimRight(plain.Clip(strings.Join(strings.Fields(l.Error), " "), 200), "."))
	} else if len(conflicts) > 0 {
		text += fmt.Sprintf(" It conflicts with %s in %s.", r.Into, few(conflicts))
	} else if l != nil {
		text += fmt.Sprintf(" It did not land, since it conflicted with %s.", r.Into)
	}
	if len(c.Work.Scripts) > 0 {
		text += fmt.Sprintf(" It changes %s, which the check runs.", few(c.Work.Scripts))
	}
	if rewritten := slices.DeleteFunc(slices.Clone(c.Rewritten), func(path string) bool { return c.Work.Files <= namedPaths && !slices.Contains(c.Work.Paths, path) }); len(rewritten) > 0 {
		text += fmt.Sprintf(" Its work includes what changed during its check: %s.", few(rewritten))
	}
	if aside := c.Work.Aside; aside != nil {
		text += fmt.Sprintf(" Its work leaves out what appeared during its check: %s.", few(aside.Paths))
	}
	return text
}

func few(paths []string) string {
	const named = 3
	if len(paths) > named {
		return plain.Join(paths[:named]) + " and others"
	}
	return plain.Join(paths)
}

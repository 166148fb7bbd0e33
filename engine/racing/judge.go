package racing

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"multichat/engine/plain"
	"multichat/engine/race"
	"multichat/engine/room"
	"multichat/gitops"
)

// longestJudging is the judge's time, unless the race's own limit is shorter.
const longestJudging = 10 * time.Minute

// judge asks in a room of its own, which is then archived, so that all of the exchange can be read.
func (run *runner) judge(ctx context.Context, r race.Record) error {
	question, failure := run.question(ctx, r)
	verdict := race.Verdict{Asked: question.Asked()}
	var answer string
	if failure == nil {
		answer, failure = run.ask(ctx, r, question.Prompt(brief(r, commonFollowUps(r)), r.Check.Command != ""))
	}
	if failure == nil {
		verdict.Ranking, failure = question.Read(answer)
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	} else if failure != nil {
		verdict.Error = clause(failure) + "."
	}
	_, err := run.Races.Change(ctx, r.ID, func(r *race.Record) error { r.Verdict = &verdict; return nil })
	return err
}

// commonFollowUps are those that all were given, and that so are part of the task.
func commonFollowUps(r race.Record) (common []string) {
	for _, text := range r.Contestants[0].FollowUps {
		if !slices.ContainsFunc(r.Contestants, func(c race.Contestant) bool { return !slices.Contains(c.FollowUps, text) }) {
			common = append(common, text)
		}
	}
	return common
}

func (run *runner) question(ctx context.Context, r race.Record) (_ race.Question, err error) {
	var candidates []race.Candidate
	for _, c := range r.Survivors() {
		patch := plain.Window{Size: race.JudgedDiffs}
		if failure := run.Review.Diff(ctx, c.Session, &patch, gitops.ReadablePatch); !patch.Full() {
			err = cmp.Or(err, failure)
		}
		candidates = append(candidates, race.Candidate{Work: c.Work, Patch: string(patch.Seen)})
	}
	return race.Shuffled(candidates), err
}

func (run *runner) ask(ctx context.Context, r race.Record, prompt string) (string, error) {
	run.shelve(ctx, r.JudgeRoom) // that of a runner which was killed
	id := room.NewID()
	_, err := run.Races.Change(ctx, r.ID, func(r *race.Record) error { r.JudgeRoom = id; return nil })
	if err == nil {
		_, err = run.createRoom(ctx, room.Plan{ID: id, Models: []room.ModelName{r.Judge}, ChatNames: []string{"Judge"}}, r.Name+" judge")
	}
	if err != nil {
		return "", err
	}
	defer run.shelve(context.WithoutCancel(ctx), id)
	receipt, err := run.Rooms.Broadcast(ctx, string(id), prompt)
	if err != nil {
		return "", err
	}
	limit := min(longestJudging, max(r.Limit, shortestCheck))
	limited, cancel := context.WithTimeoutCause(ctx, limit, fmt.Errorf("it gave no answer in %s", plain.Duration(limit)))
	defer cancel()
	if _, err := run.Rooms.Answers(limited, receipt, 0, nil); err != nil {
		return "", cmp.Or(context.Cause(limited), err)
	}
	inquiry, err := run.Rooms.Inquiry(ctx, receipt)
	if err != nil {
		return "", err
	} else if failure := inquiry.Answers[0].Error; failure != "" {
		return "", errors.New(failure)
	}
	return inquiry.Answers[0].Content, nil
}

// shelve stops a room and archives it. One that stays does no harm.
func (s Steps) shelve(ctx context.Context, id room.ID) {
	if id != "" {
		_, _ = s.Rooms.Stop(ctx, string(id), "")
		_, _ = s.Rooms.Archive(ctx, string(id))
	}
}

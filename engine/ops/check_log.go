package ops

import (
	"context"
	"errors"
	"io/fs"

	"multichat/engine"
	"multichat/engine/session"
)

// CheckLog is the end of a check's log. Its Path is empty if there has been no check.
type CheckLog struct {
	Standing   Standing
	Failed     bool // FailurePrompt tells of it
	Path, Text string
}

// GetCheckLog takes the session's own check or its landing's: one that is under way, or else the later.
var GetCheckLog = Define(Spec{}, onSession(func(ctx context.Context, e *engine.Engine, id session.ID, in OutputRequest) (log CheckLog, _ error) {
	own, err := latestCheck(ctx, e, id)
	switch l, _ := e.Landings.Latest(id); {
	case l.Log != "" && (!l.Over() || own == nil || own.State != session.CheckRunning && l.Since.After(own.Since)):
		log = CheckLog{Standing: LandingStanding(l), Failed: l.FailedCheck(), Path: l.Log}
	case own != nil:
		log = CheckLog{Standing: CheckStanding(*own), Failed: own.Failure != "", Path: own.Log}
	default:
		return log, err
	}
	tail, err := session.Tail(log.Path, in.Size)
	if log.Text = string(tail); errors.Is(err, fs.ErrNotExist) { // the next check is beginning it afresh
		err = nil
	}
	return log, err
}))

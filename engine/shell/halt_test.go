package shell

import (
	"testing"
	"time"
)

func TestTheSessionsOwnStallIsNoPauseOfTheInput(t *testing.T) {
	now := time.Now()
	c := &conversation{halted: &haltState{since: now.Add(-time.Hour)}}
	due := c.quietAt()
	if !due.After(now) {
		t.Error("the reply is due before waiting input could be read")
	}
	if again := c.quietAt(); !again.Equal(due) {
		t.Error("the reply is put off again")
	}
}

func TestTheSessionsOwnStallDoesNotEndAnInputThatIsTooLong(t *testing.T) {
	now := time.Now()
	c := &conversation{discarding: true, lastInput: now.Add(-time.Hour)}
	if !c.replyIfDue().After(now) {
		t.Error("the input counts as ended before its rest could be read")
	}
}

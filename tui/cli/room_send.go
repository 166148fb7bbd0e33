package cli

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"multichat/engine/ops"
	"multichat/engine/plain"
	"multichat/engine/room"
)

func (a *app) roomBroadcastCommand() *cobra.Command {
	return poster(a, ops.Broadcast, "broadcast ROOM TEXT", "Queue a prompt for every active chat", func(in *ops.BroadcastRequest) *ops.Posting { return &in.Posting })
}

func (a *app) roomSendCommand() *cobra.Command {
	return poster(a, ops.Send, "send ROOM CHAT TEXT", "Queue a prompt for one chat", func(in *ops.SendRequest) *ops.Posting { return &in.Posting })
}

// poster is a command whose last argument is a prompt.
func poster[Request any](a *app, op ops.Op[Request, ops.Sent], use, short string, posting func(*Request) *ops.Posting) *cobra.Command {
	cmd := bind(a, use, short, func(ctx context.Context, in Request) error {
		if err := a.attachPiped(&posting(&in).Attaching); err != nil {
			return err
		}
		var end func()
		posting(&in).Progress, end = a.waitingForChats()
		sent, err := op.Run(ctx, a.home.Home, in)
		end()
		a.noteAttached(sent.Attachments)
		return a.reportSent(sent, err)
	})
	cmd.Long = short + ".\n\nA TEXT of - is read from standard input. Put -- before one that begins with a dash.\n\n" + pipedHelp
	return a.takesPipe(a.reports(cmd))
}

func (a *app) reportSent(sent ops.Sent, err error) error {
	switch {
	case sent.Answers != nil:
		for _, chat := range sent.Chats {
			if chat.Blocked {
				a.note("%q was BLOCKED by an earlier prompt, so yours is queued behind that one. Do not send it again.", chat.Name)
			}
		}
		return cmp.Or(a.reportAnswers(*sent.Answers), err)
	case err != nil:
		return err
	}
	return a.report(sent, func() {
		a.say("Queued for %s. To see the answers: multichat room wait %s", plain.Count(len(sent.Chats), "chat"), sent.Room)
		for _, chat := range sent.Chats {
			if chat.Blocked {
				a.say("%q is BLOCKED, so there it waits for: multichat room retry %s", chat.Name, sent.Room)
			}
		}
	})
}

// waitingForChats tells of each holdup once, also where no terminal shows the progress.
func (a *app) waitingForChats() (room.Progress, func()) {
	show, told := a.steps(), map[room.ChatID]string{}
	return func(busy int, holdups []room.Holdup) {
		for _, holdup := range holdups {
			chat, news := holdup.Chat, holdup.Retrying
			if holdup.Approval != nil {
				news = string(holdup.Approval.ID)
			}
			if told[chat.ID] == news {
				continue
			}
			told[chat.ID] = news
			if show(""); holdup.Approval != nil {
				a.note("%s waits for your approval of:\n%s", chat.Name, a.approvalText(chat, holdup.Approval))
			} else {
				a.note("%s: %s", chat.Name, news)
			}
		}
		show(fmt.Sprintf("Waiting for %s. Ctrl-C leaves the work running.", plain.Count(busy, "chat")))
	}, func() { show("") }
}

func (a *app) reportAnswers(view room.View) error {
	if err := a.report(view, func() { a.printAnswers(view) }); err != nil {
		return err
	}
	return cmp.Or(view.Blockage(), view.Emptiness())
}

func (a *app) awaitRoom(ctx context.Context, in ops.WaitRoomRequest) error {
	var end func()
	in.Progress, end = a.waitingForChats()
	view, err := ops.WaitRoom.Run(ctx, a.home.Home, in)
	if end(); err != nil {
		return err
	}
	return a.reportAnswers(view)
}

func (a *app) roomWaitCommand() *cobra.Command {
	return a.reports(bind(a, "wait ROOM", "Wait until no chat is at work, and print the latest answers", a.awaitRoom))
}

func (a *app) roomRetryCommand() *cobra.Command {
	var wait bool
	cmd := bind(a, "retry ROOM [CHAT]", "Run the prompts that failed again", func(ctx context.Context, in ops.RoomOrChat) error {
		retried, err := ops.RetryRoom.Run(ctx, a.home.Home, in)
		if err != nil {
			return err
		}
		if wait {
			if len(retried) == 0 {
				a.note("Nothing is blocked, so nothing was asked again. For a new answer, use multichat room regenerate.")
			}
			return a.awaitRoom(ctx, ops.WaitRoomRequest{Room: in.Room})
		}
		return a.report(retried, func() {
			if len(retried) == 0 {
				a.say("Nothing is blocked.")
			}
			for _, chat := range retried {
				a.say("Retrying %q.", chat.Name)
			}
		})
	})
	cmd.Flags().BoolVar(&wait, "wait", false, "print the answers, and exit 1 if a chat is blocked")
	return a.reports(cmd)
}

func (a *app) roomStopCommand() *cobra.Command {
	return offer(a, ops.StopRoom, "stop ROOM [CHAT]", "Abort requests, and clear queues and blocks", func(dropped []room.Dropped) {
		if len(dropped) == 0 {
			a.say("Nothing was running or queued.")
		}
		for _, chat := range dropped {
			a.say("%s: dropped %s", chat.Name, plain.Count(len(chat.Prompts), "prompt"))
			for i, prompt := range chat.Prompts {
				was := "queued "
				if i == 0 && chat.Aborted {
					was = "aborted"
				}
				a.say("  %s  %s", was, plain.Clip(prompt.Content, 68))
			}
		}
	})
}

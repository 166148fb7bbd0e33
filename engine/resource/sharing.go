package resource

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"multichat/engine/fault"
	"multichat/engine/session"
	"multichat/locks"
)

// Sharing joins two homes that belong to different accounts, so that they have
// one queue. The lender keeps it. Its guest waits there first, and uses its own
// table only to follow its processes and leases.
type Sharing struct {
	// Guests is the guest's Standing, as last told.
	Guests func() []Loan
	// EndGuests makes sure that nothing runs of a guest whose lender has died.
	EndGuests func() error

	// Borrow waits for the lender's Lend. giveBack may be called more than once.
	Borrow func(ctx context.Context, loan Loan, waiting func(Wait)) (giveBack func(), err error)
}

// Loan is a guest's request as it crosses to the lender. It names no process and
// no file, so the lender cannot be led to act on one.
type Loan struct {
	Token     locks.Token      `json:"token"`
	Within    []locks.Token    `json:"within,omitempty"`
	Wraps     bool             `json:"wraps,omitempty"`
	Claim     string           `json:"claim,omitempty"`
	Stuck     bool             `json:"stuck,omitempty"`
	Session   session.ID       `json:"session,omitempty"`
	Resources []locks.Resource `json:"resources"`
	Command   string           `json:"command,omitempty"`
	Program   string           `json:"program,omitempty"`
	Lasting   bool             `json:"lasting,omitempty"`
	Since     time.Time        `json:"since,omitzero"`
	Deadline  time.Time        `json:"deadline,omitzero"`
}

// guestPrefix keeps a guest from naming a hold or a lease of the lender's.
const guestPrefix = "guest-"

const maxLoanNames = 64

func loanOf(ticket locks.Ticket, deadline time.Time) Loan {
	n := noteOf(ticket)
	return Loan{
		Token: ticket.Token, Within: ticket.Within, Wraps: ticket.Wraps, Claim: ticket.Claim, Stuck: ticket.Stage == locks.Stuck,
		Session: session.ID(ticket.Owner), Resources: ticket.Resources, Command: n.Command, Program: n.Program, Lasting: n.Lasting,
		Since: ticket.Since, Deadline: deadline,
	}
}

// ticketFor takes nothing in a loan on trust.
func (b *Broker) ticketFor(loan Loan) (locks.Ticket, bool) {
	claim := cmp.Or(loan.Claim, string(loan.Token))
	ticket := locks.Ticket{
		Token: guestPrefix + loan.Token, Claim: guestPrefix + claim, Wraps: loan.Wraps, Owner: string(loan.Session),
		Resources: loan.Resources, Since: loan.Since, Note: note{Command: clip(loan.Command), Program: clip(loan.Program), Lasting: loan.Lasting}.encode(),
	}
	ok := isName(string(loan.Token)) && isName(claim) && len(loan.Resources) > 0 && len(loan.Resources)+len(loan.Within) <= maxLoanNames
	for _, token := range loan.Within {
		ticket.Within, ok = append(ticket.Within, guestPrefix+token), ok && isName(string(token))
	}
	for _, r := range loan.Resources {
		parsed, err := locks.ParseResource(string(r))
		ok = ok && err == nil && parsed == r
	}
	if loan.Session != "" {
		_, whole := session.ParseID(string(loan.Session))
		ok = ok && whole && !b.sessions.Of(loan.Session).Knows(loan.Session)
	}
	return ticket, ok
}

func isName(text string) bool {
	return text != "" && len(text) <= 40 && strings.Trim(text, "abcdefghijklmnopqrstuvwxyz0123456789-") == ""
}

func isGuest(ticket locks.Ticket) bool { return strings.HasPrefix(string(ticket.Token), guestPrefix) }

// Lend waits in this home's queue on a guest's behalf. No two loans that last
// at the same time may have one token.
func (b *Broker) Lend(ctx context.Context, loan Loan, waiting func(Wait)) (*Hold, error) {
	ticket, ok := b.ticketFor(loan)
	if !ok {
		return nil, fault.Invalid("RESOURCE_INVALID", "the request cannot be passed to the user's queue").
			Next("Ask for at most %d resources at once.", maxLoanNames)
	}
	held, err := b.table.Acquire(ctx, ticket, locks.Patience{Deadline: loan.Deadline, Waiting: func(wait locks.Wait) {
		told := b.describe(ticket, wait)
		told.Holder = Party{Name: told.Holder.Name, State: told.Holder.State}
		waiting(told)
	}})
	if err != nil {
		return nil, b.refusal(ticket, err)
	}
	return &Hold{held: held, giveBack: func() {}}, nil
}

// Standing lists what is taken here, which a lease or a lingering process may
// make outlast its loan. What a killed holder left is stopped, as the lender
// cannot do that.
func (b *Broker) Standing(ctx context.Context) ([]Loan, error) {
	all, err := b.tickets(ctx)
	var loans []Loan
	for _, ticket := range all {
		if ticket.Orphaned && !noteOf(ticket).Lingering {
			if gone, _ := b.settle(ticket); gone && b.table.Forget(ctx, ticket) == nil {
				continue
			}
		}
		if ticket.Stage != locks.Waiting {
			loans = append(loans, loanOf(ticket, time.Time{}))
		}
	}
	return loans, err
}

// guestClaims presents the guest's Standing to the queue.
func (b *Broker) guestClaims() (claims []locks.Ticket) {
	if b.Sharing.Guests == nil {
		return nil
	}
	for _, loan := range b.Sharing.Guests() {
		if claim, ok := b.ticketFor(loan); ok {
			if claim.Stage = locks.Claimed; loan.Stuck {
				claim.Stage = locks.Stuck
			}
			claims = append(claims, claim)
		}
	}
	return claims
}

func (b *Broker) borrow(ctx context.Context, ticket locks.Ticket, request Request) (giveBack func(), err error) {
	if b.Sharing.Borrow == nil {
		return func() {}, nil
	}
	return b.Sharing.Borrow(ctx, loanOf(ticket, request.Deadline), request.Waiting)
}

func (b *Broker) guestParty(ticket locks.Ticket) Party {
	n := noteOf(ticket)
	p := Party{Name: "the restricted account", State: Holding, Session: session.ID(ticket.Owner), Command: n.Command, Program: n.Program, Lasting: n.Lasting, Since: ticket.Since}
	guests := b.sessions.Guests()
	if i := slices.IndexFunc(guests, func(v session.View) bool { return v.ID == p.Session }); i >= 0 {
		p.Slot, p.Name = guests[i].Slot, guests[i].Label()
	}
	switch {
	case ticket.Stage == locks.Waiting:
		p.State = Waiting
	case ticket.Orphaned:
		p.State = Orphaned
	}
	return p
}

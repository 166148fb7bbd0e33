package resource

import (
	"context"
	"slices"
	"strings"

	"multichat/engine/state"
	"multichat/locks"
)

// earlierPrefix begins the claim of a hold that the first release keeps in its home.
const earlierPrefix = "earlier-"

// earlierClaims presents such holds to the queue, so that an upgrade hands on
// nothing that a session from before it still uses.
func (b *Broker) earlierClaims() (claims []locks.Ticket, err error) {
	table := &locks.Table{Dir: b.sessions.Home.Path("resources"), Claims: func() ([]locks.Ticket, error) { return nil, nil }}
	if names, _ := state.List(table.Dir); !slices.ContainsFunc(names, func(name string) bool { return strings.HasSuffix(name, ".ticket") }) {
		return nil, nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), annotateWait)
	defer cancel()
	all, err := b.read(ctx, table)
	for _, ticket := range all {
		if ticket.Stage == locks.Holding && ticket.Claim == "" { // a lease is a claim already
			ticket.Stage, ticket.Claim, ticket.Orphaned = locks.Claimed, earlierPrefix+string(ticket.Token), false
			claims = append(claims, ticket)
		}
	}
	return claims, err
}

package advance

import "context"

// Rehearse returns InTheWay if the user's files would refuse a move as they are now. It changes nothing.
func (t *Turn) Rehearse(ctx context.Context, move Move) error {
	r, s := &run{Move: move, Key: "rehearsal", Repository: t.repository, turn: t}, &swap{}
	if !r.hasCheckout() {
		return nil
	}
	var err error
	if s.entries, err = r.git().Index(ctx); err != nil {
		return err
	}
	return r.plan(ctx, s)
}

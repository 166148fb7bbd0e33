package session

import "multichat/engine/state"

// amend changes a live session's record, and the slot index's copy of it.
func (o *Owner) amend(change func(*Record)) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.finishing {
		return HasFinished(o.claim.id)
	}
	changed := o.record
	change(&changed)
	if err := o.store.Save(changed); err != nil {
		return err
	}
	o.record = changed
	o.live.mu.Lock()
	defer o.live.mu.Unlock()
	change(&o.live.now.Record)
	o.live.write()
	return nil
}

// amend is the same for a session with no owner. The caller holds Lock.
func (s *Store) amend(record Record, change func(*Record)) error {
	change(&record)
	if err := s.Save(record); err != nil {
		return err
	}
	var kept live // while a lease keeps its slot
	if state.Read(s.livePath(record.ID), &kept) != nil {
		return nil
	}
	change(&kept.Record)
	return state.Publish(s.livePath(record.ID), kept)
}

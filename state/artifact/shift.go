package artifact

// ShiftRows adds count to the row of every position, and removes the rows that become negative.
func (x *Index) ShiftRows(count int) {
	var kept []slot
	for _, slots := range x.rows.chunks {
		for _, s := range slots {
			if s.position.Row+count < 0 {
				x.clearRecord(s.record)
				continue
			}
			if s.record != nil {
				x.files.dropTouches(s.record.touches)
				s.record.touches = nil
			}
			kept = append(kept, s)
		}
	}
	// The dropped touches are ordered by their former positions, so they must leave before any is added.
	x.files.applyPending()
	x.rows = slotList{}
	for _, s := range kept {
		if s.position.Row += count; s.record != nil {
			s.record.position = s.position
		}
		x.putSlot(s)
	}
}

package oracle

// checkWholeTranscript is Honest: the loaded rows are a transcript that the server has had, from row 0.
func (o *Oracle) checkWholeTranscript(v *view, subject string) {
	previous := 0
	for index := range v.mirror.Total {
		handle := v.mirror.GetHandle(index)
		if handle == 0 {
			ReportViolation(Honest, "%v: %s lacks row %d", v, subject, index)
		}
		if expected := o.server.Origins[handle].Previous; expected != previous &&
			o.server.Origins[expected].Text != o.server.Origins[previous].Text {
			ReportViolation(Honest, "%v: %s joins two transcripts at row %d", v, subject, index)
		}
		previous = handle
	}
}

// CheckExport checks the rows that a page has just exported.
func (o *Oracle) CheckExport(page *Page, conversationID string) {
	o.checkWholeTranscript(page.getView(conversationID), "the export")
}

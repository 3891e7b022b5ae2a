"""Tables of params, as spreadsheets save them: one film for each row."""

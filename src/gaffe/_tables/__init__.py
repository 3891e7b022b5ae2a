"""Tables as spreadsheets save them: of params, with one film for each row, or of a script's data."""

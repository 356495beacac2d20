package limit

// Caps on the search of one file's text.
var (
	Clues = declare(Cap{Max: 100_000, Of: "credentials, hidden lines, signals or effects in one file", Outcome: HoldsFile})
	// Rereading stops expressions that nest or overlap from costing the square of their size.
	Rereading = declare(Cap{Max: 4 << 20, Bytes: true, Of: "of statements read again, beyond four times the file's size", Outcome: HoldsFile})
	// Past CodeValue, the text of a variable in code keeps only the strings that may be part of a signal.
	CodeValue     = declare(Cap{Max: 16 << 10, Bytes: true, Of: "of strings in one variable", Outcome: Widens})
	HiddenContext = declare(Cap{Max: 40, Bytes: true, Of: "shown before hidden text", Outcome: Shortens})
)

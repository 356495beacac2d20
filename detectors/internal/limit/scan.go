package limit

// Caps on what a whole scan reads and finds.
var (
	// BytesRead counts a blob each time that it is asked for, since each time it is searched or parsed.
	BytesRead = declare(Cap{Max: 512 << 20, Bytes: true, Of: "read", Outcome: HoldsScan})
	// ParsedValues counts a file by tree.Work, each time that it is parsed.
	ParsedValues = declare(Cap{Max: 2_000_000, Of: "values parsed", Outcome: HoldsScan})
	Findings     = declare(Cap{Max: 50_000, Of: "findings", Outcome: HoldsScan})
	FindingText  = declare(Cap{Max: 32 << 20, Bytes: true, Of: "of findings", Outcome: HoldsScan})
	Summary      = declare(Cap{Max: 600, Of: "characters of a summary", Outcome: Shortens})
	Evidence     = declare(Cap{Max: 400, Of: "characters of evidence", Outcome: Shortens})
	// A bump past BumpLookups is of unknown standing, and so is never routine.
	BumpLookups = declare(Cap{Max: 25, Of: "action bumps looked up", Outcome: Widens})
)

// What only saves time.
var (
	ScriptsAhead = declare(Cap{Max: 64, Of: "scripts read ahead beside one that is sourced", Outcome: Slows})
	StoredValue  = declare(Cap{Max: 1 << 20, Bytes: true, Of: "in a value that is kept for later scans", Outcome: Slows})
)

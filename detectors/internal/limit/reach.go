package limit

// Caps on following what runs.
var (
	ReachedFiles   = declare(Cap{Max: 2000, Of: "reached files", Outcome: HoldsScan})
	Steps          = declare(Cap{Max: 200_000, Of: "commands followed", Outcome: HoldsScan})
	CommandNesting = declare(Cap{Max: 200, Of: "nested commands", Outcome: HoldsScan})
)

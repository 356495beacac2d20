package limit

// Caps on the config of an unknown tool.
var (
	// Past DirectiveWords, each word is judged by its neighbours, and the rest of the line counts as its command.
	DirectiveWords  = declare(Cap{Max: 6, Of: "words before a command in a line", Outcome: Widens})
	UnknownCommands = declare(Cap{Max: 32 << 20, Bytes: true, Of: "of keys that lead to commands", Outcome: HoldsFile})
)

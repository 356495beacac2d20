package limit

// Caps on following what runs.
var (
	// A step is about one command. Parsing, long commands and long lists count for several.
	Steps          = declare(Cap{Max: 3_000_000, Of: "steps of following the commands of one version", Outcome: HoldsScan})
	GraphNodes     = declare(Cap{Max: 400_000, Of: "files, scripts and targets reached", Outcome: HoldsScan})
	ExpandedText   = declare(Cap{Max: 64 << 20, Bytes: true, Of: "of expanded variables", Outcome: HoldsScan})
	CommandNesting = declare(Cap{Max: 200, Of: "nested commands", Outcome: HoldsScan})
	CommandWords   = declare(Cap{Max: 200_000, Of: "words of one command", Outcome: HoldsScan})
	MakeNesting    = declare(Cap{Max: 5000, Of: "nested make variables", Outcome: HoldsScan})
	ShellFunctions = declare(Cap{Max: 300_000, Of: "words and operators in a script's functions", Outcome: HoldsScan})
	ShellTokens    = declare(Cap{Max: 300_000, Of: "words and operators of shell", Outcome: HoldsFile})
	FollowedScript = declare(Cap{Max: 32 << 20, Bytes: true, Of: "for a program that is followed", Outcome: HoldsFile})

	// Past these three, values that multiply become a wildcard.
	Choices      = declare(Cap{Max: 256, Of: "combinations of values in a word or a command", Outcome: Widens})
	CombinedText = declare(Cap{Max: 64 << 10, Bytes: true, Of: "in the combinations of one word or list", Outcome: Widens})
	Outcomes     = declare(Cap{Max: 32, Of: "values that a variable has from its branches", Outcome: Widens})
	// Past FunctionSteps, a script's calls of a function are followed together, with each value that a variable has had.
	FunctionSteps = declare(Cap{Max: 5000, Of: "steps within the functions that a script calls", Outcome: Widens})
	// Past ScriptSteps, a script is followed with unknown arguments, and each of its arguments as a command.
	// A working folder that the tree lacks counts as unknown.
	ScriptSteps = declare(Cap{Max: 5000, Of: "steps within one script, over all its starts", Outcome: Widens})
	// Past PathFolders, a program may be in any folder.
	PathFolders = declare(Cap{Max: 16, Of: "folders of the repository on PATH", Outcome: Widens})
	// Past CompiledFiles, those with the same folder and extension become a wildcard. Past CompiledFolders, so does the folder.
	CompiledFiles   = declare(Cap{Max: 32, Of: "sources and objects of a compiler among the targets of make", Outcome: Widens})
	CompiledFolders = declare(Cap{Max: 4, Of: "folders of such sources and objects", Outcome: Widens})
	// Past either, a script that starts itself is followed as if its variables, and any new folder, were unknown.
	RecursiveStarts = declare(Cap{Max: 8, Of: "starts of a script by itself", Outcome: Widens})
	Chain           = declare(Cap{Max: 50, Of: "links of a chain", Outcome: Shortens})
)

package limit

// Caps on a tree. A few small objects can spell out billions of paths.
var (
	ChangedFiles = declare(Cap{Max: 100_000, Of: "changed files", Outcome: HoldsScan})
	Folders      = declare(Cap{Max: 1_000_000, Of: "folders", Outcome: HoldsScan})
	FolderDepth  = declare(Cap{Max: 200, Of: "nested folders", Outcome: HoldsScan})
	Entries      = declare(Cap{Max: 10_000_000, Of: "entries of folders", Outcome: HoldsScan})
	PathBytes    = declare(Cap{Max: 32 << 20, Bytes: true, Of: "of changed paths", Outcome: HoldsScan})
	LinkSteps    = declare(Cap{Max: 10_000_000, Of: "names followed in symlinks", Outcome: HoldsScan})
	Surfaces     = declare(Cap{Max: 100_000, Of: "files that tools act on", Outcome: HoldsScan})
	LinkedPaths  = declare(Cap{Max: 100_000, Of: "paths behind symlinks", Outcome: HoldsScan})
)

package limit

// Levels is Nesting's number. Some parsers overflow the stack on deep input, which no recover catches.
const Levels = 200

// Caps on one file. What a parser builds takes some hundred bytes for each value, however short
// its spelling, so a file's size alone does not bound the memory.
var (
	TextSize = declare(Cap{Max: 64 << 20, Bytes: true, Of: "of text", Outcome: HoldsFile})
	// SurfaceSize is for any file that is parsed, but a lockfile.
	SurfaceSize = declare(Cap{Max: 2 << 20, Bytes: true, Of: "for its kind", Outcome: HoldsFile})
	Nesting     = declare(Cap{Max: Levels, Of: "levels of nesting", Outcome: HoldsFile})
	// Values counts an alias as all that it stands for.
	Values     = declare(Cap{Max: 150_000, Of: "values or lines", Outcome: HoldsFile})
	HCLTokens  = declare(Cap{Max: 400_000, Of: "words and marks of HCL", Outcome: HoldsFile})
	WrittenOut = declare(Cap{Max: 32 << 20, Bytes: true, Of: "with its aliases, entities and key paths written out", Outcome: HoldsFile})
)

// Caps on a lockfile.
var (
	// LockValues counts the values that may tell where a package comes from.
	LockValues = declare(Cap{Max: 750_000, Of: "values in a lockfile", Outcome: HoldsFile})
	// KeyRepeats is there since each repeat may cost a search of its map.
	KeyRepeats = declare(Cap{Max: 16, Of: "repeats of a key", Outcome: HoldsFile})
	// Past VendorAccounts, a package counts by its own address.
	VendorAccounts = declare(Cap{Max: 64, Of: "accounts of one vendor", Outcome: Widens})
)

// A symlink past one of these counts as leaving the repository.
var (
	LinkHops   = declare(Cap{Max: 40, Of: "links on the way of one path", Outcome: Widens})
	LinkLength = declare(Cap{Max: 4 << 10, Bytes: true, Of: "in a link", Outcome: Widens})
)

package limit

// Caps on reading and comparing surfaces. Those on pairing decide how a change is divided, and so its ids.
var (
	// Past these two, the elements of a list are told as removed and added, where they might have been told as edited.
	Pairings    = declare(Cap{Max: 250_000, Of: "pairs of changed elements in a list", Outcome: Widens})
	KeyPairings = declare(Cap{Max: 25_000_000, Of: "pairs of keys among a list's changed elements", Outcome: Widens})
	// Past Expression, which is GitHub's own limit, a job is not proven contained.
	Expression = declare(Cap{Max: 21_000, Bytes: true, Of: "of an expression in a workflow", Outcome: Widens})
	// Past ModelValues, the further workflows count as unreadable ones do, which may call any other and take any artifact.
	ModelValues = declare(Cap{Max: 200_000, Of: "values in the workflows and actions of one tree", Outcome: Widens})
	// Past CoveringRules, a new grant holds even if an older one covers it.
	CoveringRules = declare(Cap{Max: 2000, Of: "permission rules searched for one that covers another", Outcome: Widens})
	// Past these two, all that any !reference in a GitLab pipeline names is followed as a script,
	// and a job that extends another may start in any folder.
	ReferencedValues = declare(Cap{Max: 100_000, Of: "values brought in by !reference, or by extends", Outcome: Widens})
	ReferenceNesting = declare(Cap{Max: 10, Of: "nested !reference tags, or levels of extends", Outcome: Widens})
	Lockfile         = declare(Cap{Max: 64 << 20, Bytes: true, Of: "for its kind", Outcome: HoldsFile})
)

// Caps on what a finding shows.
var (
	Quotation    = declare(Cap{Max: 100, Of: "characters of a quoted value", Outcome: Shortens})
	Enumeration  = declare(Cap{Max: 200, Of: "characters of a list of secrets or permissions", Outcome: Shortens})
	Triggers     = declare(Cap{Max: 80, Of: "characters of a list of triggers", Outcome: Shortens})
	DeedsTold    = declare(Cap{Max: 2, Of: "commands named in a summary", Outcome: Shortens})
	LinesQuoted  = declare(Cap{Max: 30, Of: "gained or lost lines in evidence", Outcome: Shortens})
	DiffLines    = declare(Cap{Max: 40, Of: "lines of a diff", Outcome: Shortens})
	RowLines     = declare(Cap{Max: 160, Of: "lines of the diffs of one row", Outcome: Shortens})
	DiffWidth    = declare(Cap{Max: 400, Bytes: true, Of: "of a line of a diff", Outcome: Shortens})
	DiffText     = declare(Cap{Max: 8 << 20, Bytes: true, Of: "of files compared for diffs", Outcome: Shortens})
	Reasons      = declare(Cap{Max: 12, Of: "reasons why a job is privileged", Outcome: Shortens})
	NamesTold    = declare(Cap{Max: 3, Of: "names listed in a sentence", Outcome: Shortens})
	ChainInBrief = declare(Cap{Max: 6, Of: "files of a chain named in Markdown", Outcome: Shortens})
	// CodeSpan also keeps a span's delimiter well under 80 backticks, past which GitHub's parser ignores it.
	CodeSpan = declare(Cap{Max: 1000, Bytes: true, Of: "of a code span or link in Markdown", Outcome: Shortens})
)

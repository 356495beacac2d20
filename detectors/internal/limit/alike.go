package limit

// AlikeScript is the size past which a formatter's work and plain values hold like any other edit.
// Tokens take many times the memory of their text.
var AlikeScript = declare(Cap{Max: 256 << 10, Bytes: true, Of: "of a script in which formatting and plain values may change", Outcome: Widens})

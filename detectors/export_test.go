package detectors

// Declarations lets the tests see the rules before they are merged.
var Declarations = declarations

// Sources is what the engine's version is made from.
var Sources = sources

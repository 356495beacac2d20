package sqldb

// What the tests size their loads by.
const (
	KeptStatements = keptStatements
	Connections    = postgresWriters + postgresReaders
)

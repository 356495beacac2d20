// Package sqldb makes two kinds of database behave alike: SQLite for one server, and PostgreSQL for any number.
// SQL is written once, and a [Dialect] holds what differs. The schema is in the migrations directory.
//
// Reads use connections that cannot write. Every write is a transaction that waits for its turn: first in this
// process, where jobs give way to deliveries (precedence.go), and then among the servers (peers.go). It has
// either one repository to itself ([DB.TransactIn]) or the whole database ([DB.Transact]).
//
// [DB.Lock] keeps longer work apart. A replica that loses touch with PostgreSQL loses its locks, and whatever
// it then tries to write under them is refused (replica.go).
package sqldb

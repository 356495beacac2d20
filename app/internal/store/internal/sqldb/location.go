package sqldb

import (
	"errors"
	"net/url"
	"strings"
)

// IsURL reports whether location names a PostgreSQL database, and not a SQLite file.
func IsURL(location string) bool {
	return strings.HasPrefix(location, "postgres://") || strings.HasPrefix(location, "postgresql://")
}

// isPath is false of any URL, and of PostgreSQL's other way to write a password.
func isPath(location string) bool {
	return !strings.Contains(location, "://") && !strings.Contains(location, "password=")
}

// Neither error repeats the location, which may hold a password.
var (
	errLocation = errors.New("want the path of a SQLite file, or a URL that starts with postgres://")
	errURL      = errors.New("the URL is malformed; write it as postgres://USER:PASSWORD@HOST:PORT/NAME, " +
		"and percent-encode any @ / ? # % or space within a part")
)

func dialectOf(location string) (*Dialect, error) {
	switch {
	case IsURL(location):
		_, err := parseURL(location)
		return &postgresDialect, err
	case !isPath(location):
		return nil, errLocation
	}
	return &sqliteDialect, nil
}

// parseURL refuses a URL in which a piece of the password could pass for the host or the name.
func parseURL(location string) (*url.URL, error) {
	u, err := url.Parse(location)
	if err != nil || strings.Count(location, "@") > 1 || u.User == nil && strings.Contains(location, "@") || strings.Contains(location, "#") {
		return nil, errURL
	}
	return u, nil
}

// Describe names the database at location in a way that is safe to log.
func Describe(location string) string {
	if isPath(location) {
		return location
	}
	u, err := parseURL(location)
	if err != nil || !IsURL(location) {
		return "(a malformed location)"
	}
	return u.Scheme + "://" + u.Host + u.EscapedPath()
}

// Package effect finds what a deploy will apply and nobody can take back: migrations that destroy
// data, and the loss of deletion protection.
package effect

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/clue"
)

var (
	migrationPath = clue.Pattern(`(?:^|/)(?:[\w.-]*migrations?|migrate|migrations?[_.-][\w-]+|alembic|changelogs?|changesets?|liquibase|flyway|evolutions|drizzle|sqitch)/` +
		`|(?:^|/)versions/[^/]+\.py$|(?:^|/)deploy/[^/]+\.sql$|(?:^|/)(?:v\d[\d._]*|r)__[^/]+$|[._-]up\.sql$|(?:^|/)\d{3,}[_-][^/]+\.sql$|(?:^|/)db[.-]?changelog[^/]*$`)
	// Down migrations, and the tests of migrations or of a tool that runs them.
	neverApplied = clue.Pattern(`(?:^|[/._-])(?:down|undo|rollback|revert)\.\w+$|(?:^|/)(?:down|undo|rollbacks?|revert|verify|__tests__|testdata)/|(?:^|/)u\d[\d._]*__[^/]+$` +
		`|[._](?:test|spec)\.\w+$|(?:^|/)test_[^/]+\.py$|(?:\.designer|snapshot)\.(?:cs|json)$`)
)

// comments has the comment syntax of each language that migrations are written in, by extension.
var comments = []struct {
	extensions string
	pattern    func() *regexp.Regexp
}{
	// MySQL runs what /*! encloses. Rows of values and the text of a COMMENT are data.
	{".sql .pgsql .psql .cql .ddl", clue.Pattern(quoted + `|(--.*|(?m:^[ \t]*#.*)|/\*(?:[^!](?s:.*?))??\*/)|` + sqlData)},
	{".py .rb .ex .exs .yml .yaml", clue.Pattern(`(?m:(^[ \t]*"""(?s:.*?)"""[ \t]*$))|"""(?s:.*?)"""|` + quoted + `|(#.*)`)},
	{".js .cjs .mjs .ts .mts .cts .cs .php .go .java .kt .groovy .rs .json", slashComments},
	{".xml", clue.Pattern(`(<!--(?s:.*?)-->)`)},
}

const quoted = `'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*"`

const sqlData = `(?i:(\bvalues\s*\((?:[^()'"$;#/-]|'[^'\\;\n]*')*\)|\b(?:is|comment)\s+'[^'\\;\n]*'))`

var slashComments = clue.Pattern(quoted + "|`[^`]*`" + `|(//.*|(?m:^[ \t]*#.*)|/\*(?s:.*?)\*/)`)

// withoutComments blanks whatever a group of pattern matches.
func withoutComments(text string, pattern *regexp.Regexp) string {
	code := []byte(text)
	for _, match := range pattern.FindAllStringSubmatchIndex(text, -1) {
		if slices.Max(match[2:]) >= 0 {
			clue.Blank(code[match[0]:match[1]])
		}
	}
	return string(code)
}

func commentsOf(name string) func() *regexp.Regexp {
	for _, syntax := range comments {
		if clue.Among(path.Ext(name), syntax.extensions) {
			return syntax.pattern
		}
	}
	return nil
}

// IsMigration reports whether a lower-case path may be a forward migration.
func IsMigration(name string) bool {
	maybe := strings.HasSuffix(name, ".sql") || slices.ContainsFunc([]string{"migrat", "alembic", "change", "liquibase", "flyway", "versions/", "__"}, func(hint string) bool {
		return strings.Contains(name, hint)
	})
	return maybe && commentsOf(name) != nil && migrationPath().MatchString(name) && !neverApplied().MatchString(name)
}

const (
	dropsSchema clue.Tag = "drops a schema or database"
	dropsTable  clue.Tag = "drops a table"
	truncates   clue.Tag = "truncates a table"
	dropsColumn clue.Tag = "drops a column"
)

var destructionWords = map[clue.Tag]string{
	dropsSchema: "drops a schema or database", dropsTable: "drops a table", truncates: "truncates a table", dropsColumn: "drops a column",
}

const sqlName = "[\\w\"`\\[$#{%]"

// operations has SQL, then the calls of the migration libraries, which spell the same few words in their own case.
var operations = []struct {
	tag     clue.Tag
	pattern func() *regexp.Regexp
}{
	{dropsSchema, clue.Pattern(`(?i)\bdrop\s+(?:schema|database|keyspace)\s+` + sqlName + `|\bdrop_?(?:schema|database|alltables)(?:IfExists)?\s*[(:]`)},
	{dropsTable, clue.Pattern(`(?i)\bdrop\s+table\s+` + sqlName + `|\bdrop_?(?:join_)?tables?(?:_?if_?exists)?(?:\s*[(<:"]| +[\w'/>])|<(?:\w+:)?dropTable\b|\bDeleteModel\(|\bdelete_model\(` +
		`|\bSchema::(?:connection\([^)]*\)->)?drop(?:IfExists)?\(|\bdrop(?:_if_exists)?[ (]+table\(|\bDelete\.Table\(|\btable\([^)]*\)->drop\(`)},
	{truncates, clue.Pattern("(?im)(?:^|[;\"'`>(]|\\b(?:begin|then)|sql:)\\s*truncate\\s+" + sqlName + `|(?:\.|->|::|\b)(?:truncate(?:_?tables?)?|clearTable)\(|^\s*truncate(?:_tables)? +:`)},
	{dropsColumn, clue.Pattern(`(?im)\bdrop\s+column\s+` + sqlName + `|\b(?:drop|remove)_?(?:columns?|references?|belongs_to|timestamps|softdeletes|morphs|constrainedforeignid)(?:_?if_?exists)?(?:\s*[(<:"]| +[\w'/>])|<(?:\w+:)?dropColumn\b` +
		`|\bRemoveField\(|\bremove_field\(|\bt\.remove[ (]|^\s*remove(?:_if_exists)?[ (]+:|\bDelete\.Column\(`)},
}

var (
	alterTable = clue.Pattern(`(?i)\balter\s+table\b[^;]*`)
	// The word COLUMN is optional.
	bareDrop = clue.Pattern("(?i)\\bdrop\\s+(?:if\\s+exists\\s+)?([\\w\"`\\[]+)")
)

const notColumns = "column table constraint index key primary foreign default not check identity expression partition trigger view type sequence function " +
	"schema database policy extension materialized unique period system procedure rule domain role user temporary projection ttl"

// Destructions returns what the forward half of a migration destroys. name is its lower-case path.
func Destructions(name, text string) []clue.Clue {
	if !IsMigration(name) {
		return nil
	}
	code := forwardHalf(withoutComments(withoutDownSections(text), commentsOf(name)()))
	var found []clue.Clue
	lines := clue.Lines{Text: code}
	temporary := map[string]bool{}
	for _, made := range temporaryTable().FindAllStringSubmatch(code, -1) {
		temporary[made[1]] = true
	}
	add := func(tag clue.Tag, start, end int) {
		start = end - len(strings.TrimLeft(code[start:end], "; \t\n"))
		statement := statementAt(code, start)
		if table := onlyTable().FindStringSubmatch(statement); table == nil || !temporary[table[1]] {
			// Under another name, a migration is applied again.
			found = append(found, clue.Clue{Tag: tag, What: destructionWords[tag], Identity: path.Base(name) + " " + statement, Evidence: statement, Line: lines.At(start)})
		}
	}
	for _, operation := range operations {
		for _, match := range operation.pattern().FindAllStringIndex(code, -1) {
			add(operation.tag, match[0], match[1])
		}
	}
	for _, alter := range alterTable().FindAllStringIndex(code, -1) {
		for _, match := range bareDrop().FindAllStringSubmatchIndex(code[alter[0]:alter[1]], -1) {
			if word := code[alter[0]+match[2] : alter[0]+match[3]]; !clue.Among(strings.ToLower(word), notColumns) {
				add(dropsColumn, alter[0]+match[0], alter[0]+match[1])
			}
		}
	}
	return found
}

// maxStatement bounds how far a statement is followed either way.
const maxStatement = 2000

// statementAt returns the line at an offset, with the lines after it that it needs to be complete.
func statementAt(code string, at int) string {
	floor := max(0, at-maxStatement)
	start := floor + strings.LastIndexAny(code[floor:at], "\n;") + 1
	end := at
	for depth := 0; end < min(len(code), at+maxStatement); end++ {
		switch c := code[end]; {
		case c == '(':
			depth++
		case c == ')':
			depth--
		case c == ';' || c == '\n' && depth <= 0 && !unfinished().MatchString(code[max(at, end-16):end]):
			return clue.Squeeze(code[start:end])
		}
	}
	return clue.Squeeze(code[start:end])
}

var (
	unfinished = clue.Pattern(`(?i)(?:\w"?,|:|\b(?:drop|table|column|truncate|exists))\s*$`)
	onlyTable  = clue.Pattern(`(?i)^drop table (?:if exists )?\W?(\w+)\W*$`)
)

var temporaryTable = clue.Pattern(`(?i)\bcreate\s+temp(?:orary)?\s+table\s+(?:if\s+not\s+exists\s+)?\W?(\w+)`)

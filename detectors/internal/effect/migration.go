// Package effect finds what a deploy will apply and nobody can take back: migrations that destroy
// data, and the loss of deletion protection.
package effect

import (
	"path"
	"slices"
	"strings"
	"sync"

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
	pattern    clue.Search
}{
	// MySQL runs what /*! encloses. Rows of values and the text of a COMMENT are data.
	{sqlExtensions, clue.NewSearch(quoted + `|(--.*|(?m:^[ \t]*#.*)|/\*(?:[^!](?s:.*?))??\*/)|` + sqlData)},
	{".py .rb .ex .exs .yml .yaml", clue.NewSearch(`(?m:(^[ \t]*"""(?s:.*?)"""[ \t]*$))|"""(?s:.*?)"""|` + quoted + `|(#.*)`)},
	{".js .cjs .mjs .ts .mts .cts .cs .php .go .java .kt .groovy .rs .json", slashComments},
	{".xml", clue.NewSearch(`(<!--(?s:.*?)-->)`)},
}

const sqlExtensions = ".sql .pgsql .psql .cql .ddl"

const quoted = `'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*"`

const sqlData = `(?i:(\bvalues\s*\((?:[^()'"$;#/-]|'[^'\\;\n]*')*\)|\b(?:is|comment)\s+'[^'\\;\n]*'))`

var slashComments = clue.NewSearch(quoted + "|`[^`]*`" + `|(//.*|(?m:^[ \t]*#.*)|/\*(?s:.*?)\*/)`)

// withoutComments blanks whatever a group of pattern matches.
func withoutComments(meter *clue.Meter, text string, pattern clue.Search) string {
	code := clue.Blanker{Text: text}
	for match := range meter.All(pattern, text) {
		if slices.Max(match[2:]) >= 0 {
			code.Blank(match[0], match[1])
		}
	}
	return code.String()
}

func commentsOf(name string) *clue.Search {
	for i, syntax := range comments {
		if clue.Among(path.Ext(name), syntax.extensions) {
			return &comments[i].pattern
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
	pattern clue.Search
}{
	{dropsSchema, clue.NewSearch(`(?i)\bdrop\s+(?:schema|database|keyspace)\s+` + sqlName + `|\bdrop_?(?:schema|database|alltables)(?:IfExists)?\s*[(:]`)},
	{dropsTable, clue.NewSearch(`(?i)\bdrop\s+table\s+` + sqlName + `|\bdrop_?(?:join_)?tables?(?:_?if_?exists)?(?:\s*[(<:"]| +[\w'/>])|<(?:\w+:)?dropTable\b|\bDeleteModel\(|\bdelete_model\(` +
		`|\bSchema::(?:connection\([^)]*\)->)?drop(?:IfExists)?\(|\bdrop(?:_if_exists)?[ (]+table\(|\bDelete\.Table\(|\btable\([^)]*\)->drop\(`)},
	{truncates, clue.NewSearch("(?im)(?:^|[;\"'`>(]|\\b(?:begin|then)|sql:)\\s*truncate\\s+" + sqlName + `|(?:\.|->|::|\b)(?:truncate(?:_?tables?)?|clearTable)\(|^\s*truncate(?:_tables)? +:`)},
	{dropsColumn, clue.NewSearch(`(?im)\bdrop\s+column\s+` + sqlName + `|\b(?:drop|remove)_?(?:columns?|references?|belongs_to|timestamps|softdeletes|morphs|constrainedforeignid)(?:_?if_?exists)?(?:\s*[(<:"]| +[\w'/>])|<(?:\w+:)?dropColumn\b` +
		`|\bRemoveField\(|\bremove_field\(|\bt\.remove[ (]|^\s*remove(?:_if_exists)?[ (]+:|\bDelete\.Column\(`)},
}

var (
	alterTable = clue.NewSearch(`(?i)\balter\s+table\b[^;]*`)
	// The word COLUMN is optional.
	bareDrop = clue.NewSearch("(?i)\\bdrop\\s+(?:if\\s+exists\\s+)?([\\w\"`\\[]+)")
)

const notColumns = "column table constraint index key primary foreign default not check identity expression partition trigger view type sequence function " +
	"schema database policy extension materialized unique period system procedure rule domain role user temporary projection ttl"

// operationHints has a word of every operation.
var operationHints = sync.OnceValue(func() *clue.Hints { return clue.NewHints("drop", "truncate", "clearTable", "remove", "delete") })

// Destructions returns what the forward half of a migration destroys. name is its lower-case path.
func Destructions(name, text string) []clue.Clue {
	if !IsMigration(name) || !operationHints().In(text) {
		return nil
	}
	meter := new(clue.Meter)
	meter.Allow(text)
	code := forwardHalf(meter, withoutComments(meter, withoutDownSections(meter, text), *commentsOf(name)))
	var found []clue.Clue
	lines := clue.Lines{Text: code}
	temporary := map[string]bool{}
	for made := range meter.All(temporaryTable, code) {
		temporary[code[made[2]:made[3]]] = true
	}
	add := func(tag clue.Tag, start, end int) {
		start = end - len(strings.TrimLeft(code[start:end], "; \t\n"))
		first, last := statementAt(code, start)
		if (tag == dropsTable || tag == truncates) && clue.Among(path.Ext(name), sqlExtensions) {
			last = endOfList(code, first, last)
		}
		if !meter.Spend(last - first) {
			return
		}
		statement := clue.Squeeze(code[first:last])
		if table := onlyTable().FindStringSubmatch(statement); table == nil || !temporary[table[1]] {
			// Under another name, a migration is applied again.
			found = append(found, clue.Clue{Tag: tag, What: destructionWords[tag], Identity: path.Base(name) + " " + statement, Evidence: statement, Line: lines.At(start)})
			meter.Keeps(found)
		}
	}
	for _, operation := range operations {
		for match := range meter.All(operation.pattern, code) {
			add(operation.tag, match[0], match[1])
		}
	}
	for alter := range meter.All(alterTable, code) {
		for match := range meter.All(bareDrop, code[alter[0]:alter[1]]) {
			if word := code[alter[0]+match[2] : alter[0]+match[3]]; !clue.Among(strings.ToLower(word), notColumns) {
				add(dropsColumn, alter[0]+match[0], alter[0]+match[1])
			}
		}
	}
	return meter.Result(found, text)
}

// statementAt returns the extent of the line at an offset, with the lines after it that it needs to be complete.
func statementAt(code string, at int) (start, end int) {
	start, end = strings.LastIndexAny(code[:at], "\n;")+1, at
	for depth := 0; end < len(code); end++ {
		switch c := code[end]; {
		case c == '(':
			depth++
		case c == ')':
			depth--
		case c == ';' || c == '\n' && depth <= 0 && !unfinished().MatchString(code[max(at, end-16):end]):
			return start, end
		}
	}
	return start, end
}

// endOfList extends an SQL statement over all the tables that it lists, however far apart they are written.
func endOfList(code string, start, end int) int {
	const blanks = " \t\n"
	for end < len(code) && code[end] != ';' {
		before, after := strings.TrimRight(code[start:end], blanks), strings.TrimLeft(code[end:], blanks)
		if !strings.HasPrefix(after, ",") && !strings.HasSuffix(before, ",") && !unfinished().MatchString(before[max(0, len(before)-16):]) {
			break
		}
		start, end = len(code)-len(after), len(code)
		if size := strings.IndexAny(after, "\n;"); size >= 0 {
			end = start + size
		}
	}
	return end
}

var (
	unfinished = clue.Pattern(`(?i)(?:\w"?,|:|\b(?:drop|table|column|truncate|exists))\s*$`)
	onlyTable  = clue.Pattern(`(?i)^drop table (?:if exists )?\W?(\w+)\W*$`)
)

var temporaryTable = clue.NewSearch(`(?i)\bcreate\s+temp(?:orary)?\s+table\s+(?:if\s+not\s+exists\s+)?\W?(\w+)`)

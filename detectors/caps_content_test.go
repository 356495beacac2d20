package detectors_test

import (
	"crypto/sha512"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/holdgate/holdgate/detectors"
	"github.com/holdgate/holdgate/detectors/internal/limit"
	"github.com/holdgate/holdgate/fixtures"
)

// madeUpLine is 64 characters of Base64, so that no credential stands in this file.
func madeUpLine(seed byte) string {
	sum := sha512.Sum384([]byte{seed})
	return base64.StdEncoding.EncodeToString(sum[:])
}

var madeUpToken = "ghp_" + strings.NewReplacer("+", "a", "/", "B").Replace(madeUpLine(0))[:36]

func init() {
	adding := func(c *limit.Cap, path, part string, times int) pastCap {
		return pastCap{cap: c, path: path, change: func() detectors.Change {
			return change(fixtures.Files{}, fixtures.Files{path: {Text: strings.Repeat(part, times)}})
		}}
	}
	pastCaps = append(pastCaps,
		adding(limit.Clues, "a.txt", "a\u202E\n", limit.Clues.Max+2),
		adding(limit.Rereading, "scripts/a.py", "a = eval("+strings.Repeat("b", 100), 5000),
	)
}

func TestLengthHidesNothing(t *testing.T) {
	t.Parallel()
	const header = "-----BEGIN RSA PRIVATE" + " KEY-----\n"
	filler, blanks := strings.Repeat("a + ", 1000), strings.Repeat(" ", 9000)
	longKey := header + strings.Repeat(madeUpLine(1)+"\n", 200)
	var saves strings.Builder
	for i := range 100 {
		fmt.Fprintf(&saves, "urlretrieve(u, 'f%d')\n", i)
	}
	for name, test := range map[string]struct{ path, before, after, rule string }{
		"a long argument":      {"scripts/a.py", "", "exec(" + filler + "urlopen(u).read())", "signal/download-and-run"},
		"a long value":         {"scripts/a.py", "", "b = " + filler + "b64decode(c)\nexec(b)", "signal/decode-and-run"},
		"a long chain":         {"scripts/a.js", "", "fetch(u).then(a => " + filler + "a).then(eval)", "signal/download-and-run"},
		"a long comment":       {"scripts/a.js", "", "b = a + // " + filler + "\n  atob(c)\neval(b)", "signal/decode-and-run"},
		"the end of a payload": {"scripts/a.py", "exec(b64decode('" + filler + "a'))", "exec(b64decode('" + filler + "b'))", "signal/decode-and-run"},
		"many saved files":     {"scripts/a.py", "", saves.String() + "subprocess.run(['sh', 'f0'])", "signal/download-and-run"},
		"a padded list":        {"migrations/1.sql", "", "create temp table t (a int);\ndrop table t" + blanks + ", users;", "effect/migration"},
		"a list of lines":      {"migrations/1.sql", "", "create temp table t (a int);\ndrop table t -- " + filler + "\n, users;", "effect/migration"},
		"the end of a list":    {"migrations/1.sql", "truncate a," + blanks + "\nb;", "truncate a," + blanks + "\nb, c;", "effect/migration"},
		"an aligned secret":    {"a.ini", "", "aws_secret_access_key" + blanks + "= " + madeUpLine(2)[:40], "secret/credential"},
		"a long user name":     {"a.txt", "", "https://" + strings.Repeat("a", 9000) + ":" + madeUpToken[4:] + "@example.invalid", "secret/credential"},
		"an indented key":      {"a.txt", "", header + blanks + madeUpLine(1), "secret/credential"},
		"a commented key":      {"a.txt", "", header + "Comment: " + filler + filler + filler + "\n\n" + madeUpLine(1), "secret/credential"},
		"the end of a key":     {"a.txt", longKey, longKey + madeUpLine(2), "secret/credential"},
		"after an open key":    {"a.txt", longKey, longKey + madeUpToken, "secret/credential"},
		"open comments":        {"migrations/1.sql", "", strings.Repeat("/* 'a' ", 20_000) + "drop table a;", "holdgate/unreadable"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			held := scan(t, change(fixtures.Files{test.path: {Text: test.before}}, fixtures.Files{test.path: {Text: test.after}})).Held()
			if !slices.ContainsFunc(held, func(f detectors.Finding) bool { return f.Rule == test.rule }) {
				t.Errorf("no %s among %+v", test.rule, held)
			}
		})
	}
}

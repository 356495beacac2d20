package detectors_test

import (
	"github.com/holdgate/holdgate/detectors"
	"github.com/holdgate/holdgate/detectors/internal/limit"
	"github.com/holdgate/holdgate/fixtures"
)

func init() {
	const config = "eslint.config.js"
	pastCaps = append(pastCaps, pastCap{cap: limit.AlikeScript, path: config, change: func() detectors.Change {
		rules := "export default [{rules: {\n" + numberedLines("rule%d: 0,\n", limit.AlikeScript.Max/10)
		return change(fixtures.Plain(config, rules+"}}]\n"), fixtures.Plain(config, rules+"last: load()}}]\n"))
	}})
}

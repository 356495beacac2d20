package detectors_test

import (
	"strings"

	"github.com/holdgate/holdgate/detectors"
	"github.com/holdgate/holdgate/detectors/internal/limit"
	"github.com/holdgate/holdgate/fixtures"
)

func init() {
	config := func(text string) detectors.Change { return change(nil, fixtures.Plain(".firrc", text)) }
	pastCaps = append(pastCaps,
		pastCap{cap: limit.DirectiveWords, path: ".firrc", change: func() detectors.Change {
			return config(strings.Repeat("Word ", limit.DirectiveWords.Max+1) + "./x.sh\n")
		}},
		pastCap{cap: limit.UnknownCommands, path: ".firrc", change: func() detectors.Change {
			const name = 1 << 16
			return config("[" + strings.Repeat("a", name) + "]\n" + strings.Repeat("run = zorp\n", limit.UnknownCommands.Max/name+1))
		}},
	)
}

package reach

import (
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/command"
)

// goRun reaches a tool kept in the repository. The project's own main package is ordinary source.
func (w *walker) goRun(from trail, c *command.Call) {
	a := command.LeadingFlags(c.Args, c.Valued)
	c.Dir = a.Dir(c.Dir, c.DirFlags)
	for i, operand := range a.Operands {
		switch {
		case strings.HasSuffix(operand, ".go"):
			w.execute(from, c, operand, nil, byInterpreter)
			continue
		case i == 0 && strings.HasPrefix(operand, ".") && command.Absolute(c.Dir, operand) != command.Top:
			w.execute(from, c, operand+"/*.go", nil, byInterpreter)
		}
		return
	}
}

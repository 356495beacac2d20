package catalog

import (
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/clue"
	shellcmd "github.com/holdgate/holdgate/detectors/internal/command"
	programs "github.com/holdgate/holdgate/detectors/internal/program"
	"github.com/holdgate/holdgate/detectors/internal/surface"
)

func isStepScript(it *surface.Item) bool { return it.Node.Key == "run" && it.Parent == it.In("step") }

// StepInterpreter returns the command that runs a step's script from its input, if the step's `shell` is no shell.
func StepInterpreter(it *surface.Item) string {
	if !isStepScript(it) {
		return ""
	}
	shell := runSetting(it, "shell")
	for word := range strings.FieldsSeq(shell) {
		if p := programs.Of(programs.Name(word)); p.Is(programs.Interpreter) && !p.Is(programs.Shell|programs.PowerShell|programs.Batch) {
			return strings.Replace(shell, "{0}", "-", 1)
		}
	}
	return ""
}

// WindowsDialects returns the Windows shells that an item's place in its file may hand its command to.
func WindowsDialects(file string, it *surface.Item) []shellcmd.Dialect {
	powerShell, batch := []shellcmd.Dialect{shellcmd.PowerShell}, []shellcmd.Dialect{shellcmd.Batch}
	if isStepScript(it) && (it.In("job").Get("runs-on") != nil || it.Root().Get("runs") != nil) {
		switch shell := strings.ToLower(runSetting(it, "shell")); {
		case strings.HasPrefix(shell, "cmd"):
			return batch
		case strings.Contains(shell, "${{"):
			return append(powerShell, batch...)
		case strings.HasPrefix(shell, "pwsh") || strings.HasPrefix(shell, "powershell") || shell == "" && !isPOSIXStep(it):
			return powerShell
		}
		return nil
	}
	for ; it != nil; it = it.Parent {
		switch key := strings.ToLower(it.Node.Key); {
		case clue.Among(key, "pwsh powershell ps"):
			return powerShell
		case clue.Among(key, "windows win bat batch") || it.Parent == nil && strings.Contains(BaseName(file), "appveyor"):
			return append(powerShell, batch...)
		}
	}
	return nil
}

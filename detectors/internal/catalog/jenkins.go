package catalog

import (
	"regexp"
	"strings"
	"sync"

	shellcmd "github.com/holdgate/holdgate/detectors/internal/command"
	"github.com/holdgate/holdgate/detectors/internal/surface"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

var pipelinesAsCode = []*surface.Surface{
	jenkinsfile,
	{Rule: droneRule, Paths: ".drone.{star,jsonnet}", Format: tree.Script, Default: command},
	{Rule: otherPipelineRule, Paths: ".teamcity/**/*.{kts,kt} .space.kts bamboo-specs/**/*.java", Format: tree.Script, Default: command},
}

var jenkinsfile = withMentions(jenkinsSteps, &surface.Surface{
	Rule: pipelineRule("jenkins", "Jenkins", "A Jenkinsfile is a Groovy program that Jenkins runs on each push. "+
		"Any change beyond comments and layout holds, here and in the files that it loads."),
	Paths: "**/{jenkinsfile,jenkinsfile.*,jenkinsfile-*,jenkinsfile_*,*.jenkinsfile}", Except: "**/*.{md,txt,rst,adoc,html,png}",
	Format: tree.Language("groovy"), Default: command,
})

// jenkinsToken finds comments, braces, strings, and the steps that take a command, a file or a folder.
var jenkinsToken = sync.OnceValue(func() *regexp.Regexp {
	const (
		text      = `'''.*?'''|""".*?"""|'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*"`
		arguments = `(?:\w+\s*:\s*(?:\w+|` + text + `)\s*,\s*)*(?:script|path|file)\s*:\s*`
	)
	return regexp.MustCompile(`(?s)//[^\n]*|/\*.*?\*/|[{}]|\b(sh|bat|pwsh|powershell|load|readTrusted|dir)\b[\s(]*(?:` + arguments + `)?(` + text + `)|` + text)
})

var groovySpellings = strings.NewReplacer(`\$`, "$", `\"`, `"`, `\'`, "'", `\\`, `\`, `\n`, "\n", "${env.", "${", "$env.", "$")

// jenkinsSteps finds the commands and files that a pipeline names, each in the folder of its `dir` block.
func jenkinsSteps(text string, as *surface.Surface) []surface.Mention {
	var mentions []surface.Mention
	folders, next := []string{"."}, "."
	for _, match := range jenkinsToken().FindAllStringSubmatch(text, -1) {
		folder, quotes := folders[len(folders)-1], 1
		if strings.HasPrefix(match[2], `'''`) || strings.HasPrefix(match[2], `"""`) {
			quotes = 3
		}
		switch {
		case match[0] == "{":
			folders, next = append(folders, inFolder(folder, next)), "."
		case match[0] == "}":
			folders = folders[:max(1, len(folders)-1)]
		case match[1] != "":
			switch value := groovySpellings.Replace(match[2][quotes : len(match[2])-quotes]); match[1] {
			case "dir":
				next = value
			case "load", "readTrusted":
				mentions = append(mentions, surface.Mention{Role: loads, Text: inFolder(folder, value), As: as})
			default:
				mentions = append(mentions, surface.Mention{Role: command, Text: shellcmd.Quote([]string{"cd", folder}) + "\n" + value})
			}
		}
		if len(folders) > tree.MaxDepth {
			folders = folders[:1]
		}
	}
	return mentions
}

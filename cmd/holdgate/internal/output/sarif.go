package output

import (
	"fmt"
	"io/fs"
	"net/url"
	"strings"

	"github.com/holdgate/holdgate/detectors"
	"github.com/holdgate/holdgate/detectors/layout"
)

const sarifSchema = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"

// sarifRanks gives each severity a level, and a score that GitHub shows under the same name.
var sarifRanks = map[detectors.Severity]struct{ level, score string }{
	detectors.Critical: {"error", "9.5"},
	detectors.High:     {"error", "8.0"},
	detectors.Medium:   {"warning", "5.5"},
	detectors.Low:      {"warning", "2.0"},
	detectors.Info:     {"note", ""},
}

// sarifEscapes keeps text from being read as a link or a placeholder, which even a plain message may have.
var sarifEscapes = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`, "{", "{{", "}", "}}")

func asSARIF(result Result) sarifLog {
	report := result.inForce()
	run := sarifRun{Results: []sarifResult{}}
	run.Tool.Driver = sarifDriver{Name: "holdgate", Version: result.Version}
	run.Properties.Verdict, run.Properties.Digest = string(report.Verdict), report.Digest
	for _, rule := range detectors.Rules() {
		run.Tool.Driver.Rules = append(run.Tool.Driver.Rules, newSARIFRule(rule))
	}
	for _, f := range report.Findings {
		run.Results = append(run.Results, newSARIFResult(f))
	}
	return sarifLog{Schema: sarifSchema, Version: "2.1.0", Runs: []sarifRun{run}}
}

func newSARIFRule(rule detectors.Rule) sarifRule {
	described := sarifRule{
		ID:               rule.ID,
		ShortDescription: sarifMessage{Text: fmt.Sprintf("%s: a change that applies %s", rule.Tool, rule.Occasion())},
		FullDescription:  sarifMessage{Text: rule.Doc},
		Help:             sarifMessage{Text: rule.Doc, Markdown: rule.Doc},
	}
	described.DefaultConfiguration.Level = sarifRanks[rule.Severity].level
	described.Properties.Tags = []string{"security", rule.When}
	described.Properties.SecuritySeverity = sarifRanks[rule.Severity].score
	return described
}

func newSARIFResult(f detectors.Finding) sarifResult {
	message := f.Summary
	if !fs.ValidPath(f.Path) {
		message = detectors.Printable(layout.Place(f)) + ": " + message
	}
	if f.Evidence != "" {
		message += "\nEvidence: " + f.Evidence
	}
	if gains := (layout.Row{f}).Gains(detectors.Printable); gains != "" {
		message += "; it " + gains
	}
	result := sarifResult{
		RuleID:              f.Rule,
		Level:               sarifRanks[detectors.Info].level,
		Message:             sarifMessage{Text: sarifEscapes.Replace(message)},
		Locations:           []sarifLocation{newSARIFLocation(f.Path, f.Line)},
		PartialFingerprints: map[string]string{"holdgate/v1": f.ID},
		CodeFlows:           sarifChain(f),
	}
	result.Properties.Hold, result.Properties.Severity, result.Properties.When = f.Hold, string(f.Severity), f.When
	if f.Hold {
		result.Level = sarifRanks[f.Severity].level
	}
	if f.AllowedBy > 0 {
		result.Suppressions = []sarifSuppression{{Kind: "external", Justification: "Allowed by " + layout.Allowance(f) + "."}}
	}
	return result
}

// newSARIFLocation names the repository's root for no path, as GitHub refuses a result without a
// location, and for one that could lead out of the repository.
func newSARIFLocation(path string, line int) sarifLocation {
	if !fs.ValidPath(path) {
		path, line = ".", 0
	}
	var place sarifLocation
	// PathEscape would leave a colon, which makes a scheme of what precedes it.
	place.PhysicalLocation.ArtifactLocation.URI = strings.NewReplacer("+", "%20", "%2F", "/").Replace(url.QueryEscape(path))
	place.PhysicalLocation.ArtifactLocation.URIBaseID = "%SRCROOT%"
	place.PhysicalLocation.Region.StartLine = line
	return place
}

// sarifChain places the steps before the finding's file in the file that starts the chain, since a
// step may be a command, such as "make build", and not a path.
func sarifChain(f detectors.Finding) []sarifCodeFlow {
	if len(f.Via) == 0 {
		return nil
	}
	var flow sarifThreadFlow
	for _, step := range f.Via {
		place := newSARIFLocation(f.Via[0], 0)
		if step == f.Path {
			place = newSARIFLocation(f.Path, f.Line)
		}
		place.Message.Text = sarifEscapes.Replace(detectors.Printable(step))
		flow.Locations = append(flow.Locations, sarifStep{place})
	}
	return []sarifCodeFlow{{ThreadFlows: []sarifThreadFlow{flow}}}
}

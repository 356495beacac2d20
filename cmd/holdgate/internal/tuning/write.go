package tuning

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/holdgate/holdgate/cmd/holdgate/internal/backtest"
	"github.com/holdgate/holdgate/detectors"
	"github.com/holdgate/holdgate/detectors/policy"
)

// Suggest returns a policy, which is the present one with entries and comments added. probed is a replay under it, with the Probe.
func Suggest(present []byte, probed *backtest.Result, exposure []detectors.Exposure) ([]byte, error) {
	var document yaml.Node
	if err := yaml.Unmarshal(present, &document); err != nil {
		return nil, fmt.Errorf("read the present policy: %w", err)
	}
	var text bytes.Buffer
	if len(document.Content) == 0 && len(present) > 0 {
		text.WriteString(strings.TrimSpace(string(present)) + "\n") // its comments
	}
	commits := heldCommits(probed)
	chosen, left := choose(commits), len(commits)
	for _, s := range chosen {
		list := allowList(&document)
		list.Content, left = append(list.Content, s.node(probed.Judged)), left-s.saves
	}
	fmt.Fprintf(&text, "# Of the last %d commits, %d would be held as things stand.\n", probed.Judged, len(commits))
	if len(chosen) == 0 {
		text.WriteString("# No entry that is safe to suggest would have passed one of them.\n")
	} else {
		fmt.Fprintf(&text, "# With the entries that are marked below, %d would be. Read each before you keep it.\n", left)
	}
	if len(document.Content) > 0 {
		encoder := yaml.NewEncoder(&text)
		encoder.SetIndent(2)
		if err := cmp.Or(encoder.Encode(&document), encoder.Close()); err != nil {
			return nil, fmt.Errorf("write the policy: %w", err)
		}
	}
	text.WriteString(containable(exposure, commits))
	if _, err := policy.Parse(text.Bytes()); err != nil {
		return nil, fmt.Errorf("add to the present policy: %w", err)
	}
	return text.Bytes(), nil
}

// allowList returns the document's `allow` as a list of its own with an entry a line, and makes what is missing.
func allowList(document *yaml.Node) *yaml.Node {
	if len(document.Content) == 0 || document.Content[0].Kind != yaml.MappingNode {
		document.Kind, document.Content = yaml.DocumentNode, []*yaml.Node{{Kind: yaml.MappingNode}}
	}
	root, at := document.Content[0], 0
	for at < len(root.Content) && root.Content[at].Value != "allow" {
		at += 2
	}
	if root.Style = 0; at == len(root.Content) {
		root.Content = append(root.Content, scalar("allow"), &yaml.Node{Kind: yaml.SequenceNode})
	}
	list := &yaml.Node{Kind: yaml.SequenceNode}
	switch old := cmp.Or(root.Content[at+1].Alias, root.Content[at+1]); {
	case old.Kind == yaml.SequenceNode && old == root.Content[at+1]:
		list, old.Style = old, 0
	case old.Kind == yaml.SequenceNode:
		list.Content = slices.Clone(old.Content)
	case old.ShortTag() != "!!null":
		list.Content = []*yaml.Node{root.Content[at+1]}
	}
	root.Content[at+1] = list
	return list
}

func scalar(text string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: text}
}

func (s suggestion) node(judged int) *yaml.Node {
	entry := &yaml.Node{Kind: yaml.MappingNode, HeadComment: fmt.Sprintf("Suggested: it would have saved %d of %d commits a hold.\n", s.saves, judged)}
	if s.UpTo == policy.Low {
		entry.HeadComment += "Such a change gets no power, though it can switch off a test or a scanner."
	} else {
		entry.HeadComment += "Medium is no promise: a newer version, or an agent's instructions, can do anything.\n" +
			"It passes a bump on the day of its release. On the server, routine.action_bumps can wait a week instead."
	}
	list := func(texts []string) *yaml.Node {
		items := &yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle}
		for _, text := range texts {
			items.Content = append(items.Content, scalar(text))
		}
		return items
	}
	entry.Content = []*yaml.Node{scalar("paths"), list(s.Paths), scalar("up_to"), scalar(string(s.UpTo))}
	if s.Rules != nil {
		entry.Content = append(entry.Content, scalar("rules"), list(s.Rules))
	}
	if s.Reason != "" {
		entry.Content = append(entry.Content, scalar("reason"), scalar(s.Reason))
	}
	return entry
}

// containable names the `permissions` lines that would make jobs contained, as comments.
func containable(exposure []detectors.Exposure, commits []heldCommit) (text string) {
	for _, e := range exposure {
		if e.Kind != "containable" {
			continue
		}
		var jobs []string
		for _, job := range e.Jobs {
			jobs = append(jobs, strings.TrimPrefix(job, e.Name+": "))
		}
		edits := len(slices.DeleteFunc(slices.Clone(commits), func(c heldCommit) bool {
			return !slices.ContainsFunc(c, func(f detectors.Finding) bool { return f.Path == e.Name })
		}))
		text += fmt.Sprintf("#   %s: %s (the file is in %d of the held commits)\n", e.Name, strings.Join(jobs, ", "), edits)
	}
	if text == "" {
		return ""
	}
	return "\n# The line `permissions: {contents: read}` would make these jobs contained, and most edits to them low:\n" + text
}

// Package policyschema describes the policy file to editors, as a JSON Schema.
// policy.Parse is the authority on what is valid, and a test keeps the two in step.
package policyschema

import (
	"encoding/json"
	"io"
	"slices"

	"github.com/holdgate/holdgate/detectors/policy"
)

// Write prints the schema. It is of draft 7, which editors know best.
func Write(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(root())
}

func root() schema {
	text := schema{Type: []string{"string", "number"}, MinLength: 1}
	glob := schema{Type: []string{"string", "number"}, Pattern: `^[^!]`}
	boolean := schema{Type: []string{"boolean"}}
	upTo := oneOf(policy.Low, policy.Medium, policy.High)
	upTo.Description = "The worst severity that the entry covers. Without it, the entry also covers critical changes."
	allowance := mapping(keys{
		"paths":  list(glob).key(`Globs of paths. "**" is every path.`),
		"rules":  notEmpty(glob).key(`Rule ids or globs of them, such as "agent/*". Default: every rule.`),
		"up_to":  upTo,
		"reason": text.key("For whoever reads the policy."),
	})
	allowance.Required = []string{"paths"}

	s := mapping(keys{
		"mode":       oneOf(policy.ModeEnforce, policy.ModeObserve).key("observe reports on the check and holds nothing. Default: enforce."),
		"profile":    oneOf(policy.ProfileDefault, policy.ProfileStrict).key("strict holds every changed path that is not allowed."),
		"strict_for": list(matching(`^@?[\w-]+(\[bot\])?$`)).key(`Authors who get the strict profile: logins, or "bots".`),
		"hold":       list(glob).key("Globs of further paths that hold."),
		"allow":      list(schema{AnyOf: []schema{glob, allowance}}).key("Holds to turn into notices: globs of paths, or paths with rules or a severity."),
		"routine": mapping(keys{
			"action_bumps": matching(`^0*[1-9][0-9]*[dh]$`).key("The age, such as 7d or 36h, from which a bump to the release of an action or a hook is a notice."),
		}).key("Changes that need no human."),
		"approval": mapping(keys{
			"by":      list(matching(`^@[\w-]+(/\w[\w.-]*)?$`)).key(`Who may approve: "@login" or "@org/team". Default: anyone with write access.`),
			"count":   schema{Type: []string{"integer"}, Minimum: 1}.key("How many different people must approve. Default: 1."),
			"methods": notEmpty(oneOf(policy.MethodButton, policy.MethodReview, policy.MethodComment, policy.MethodPasskey)).key("The ways to approve. Default: all but passkey."),
			"self":    oneOf(policy.SelfButton, policy.SelfNever).key("How the author and pushers may approve. Default: button."),
		}).key("Who releases a hold, and how."),
		"branches": list(glob).key(`Protected branches besides the default one, such as "release/*".`),
		"comment":  boolean.key("Keep one comment on a held pull request. Default: true."),
		"ci": mapping(keys{
			"cancel":        boolean.key("Cancel the runs of a held commit, and run them again on release. Default: true."),
			"approve_forks": boolean.key("Start a fork's waiting runs once its commit passes or is released. Default: false."),
		}).key("What happens to workflow runs."),
		"deploy": mapping(keys{
			"always": list(text).key("Environments where every deploy waits for a human."),
		}).key("Which deploys wait even if nothing is held."),
	}).key("What holdgate holds in a repository, and who releases it. Kept as " + policy.Path + ".")
	s.Draft, s.Title = "http://json-schema.org/draft-07/schema#", "holdgate policy"
	return s
}

type schema struct {
	Draft                string   `json:"$schema,omitempty"`
	Title                string   `json:"title,omitempty"`
	Description          string   `json:"description,omitempty"`
	Type                 []string `json:"type,omitempty"`
	Enum                 []string `json:"enum,omitempty"`
	Pattern              string   `json:"pattern,omitempty"`
	MinLength            int      `json:"minLength,omitempty"`
	Minimum              int      `json:"minimum,omitempty"`
	MinItems             int      `json:"minItems,omitempty"`
	Items                *schema  `json:"items,omitempty"`
	AnyOf                []schema `json:"anyOf,omitempty"`
	Required             []string `json:"required,omitempty"`
	AdditionalProperties *bool    `json:"additionalProperties,omitempty"`
	Properties           keys     `json:"properties,omitempty"`
}

type keys map[string]schema

// key returns s as the value of a key, which may be left without one.
func (s schema) key(description string) schema {
	switch null := []string{"null"}; {
	case s.Type != nil:
		s.Type = slices.Concat(s.Type, null)
	case s.AnyOf != nil:
		s.AnyOf = slices.Concat(s.AnyOf, []schema{{Type: null}})
	default:
		s = schema{AnyOf: []schema{s, {Type: null}}}
	}
	s.Description = description
	return s
}

func mapping(known keys) schema {
	return schema{Type: []string{"object"}, Properties: known, AdditionalProperties: new(false)}
}

// list also takes a single value, which stands for a list of one.
func list(item schema) schema {
	return schema{AnyOf: []schema{{Type: []string{"array"}, Items: &item}, item}}
}

func notEmpty(item schema) schema {
	s := list(item)
	s.AnyOf[0].MinItems = 1
	return s
}

func matching(pattern string) schema { return schema{Type: []string{"string"}, Pattern: pattern} }

func oneOf[T ~string](choices ...T) (s schema) {
	for _, choice := range choices {
		s.Enum = append(s.Enum, string(choice))
	}
	return s
}

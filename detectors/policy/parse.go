package policy

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"go.yaml.in/yaml/v4"
)

// An Error says what is wrong with a policy file, and how to mend it where that can be told.
type Error struct {
	// Line counts from 1. It is 0 if the fault lies with the file as a whole.
	Line    int
	Message string
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return e.Message
	}
	return fmt.Sprintf("line %d: %s", e.Line, e.Message)
}

// Parse reads a policy file. A key that is absent or has no value keeps its default, so empty
// input gives the default policy. Every error is an *Error.
func Parse(data []byte) (*Policy, error) { return (*Defaults)(nil).Parse("", data) }

// parse reads a whole file, which errors call by name.
func (known fields) parse(data []byte, name string) error {
	root, err := document(data)
	if err != nil || root == nil {
		return err
	}
	return mapping(known)(value{Node: root, key: name})
}

// schema declares every key of the file, and where its value goes.
func (p *Policy) schema() fields {
	return fields{
		"mode":       scalar(&p.Mode, oneOf(ModeEnforce, ModeObserve)),
		"profile":    scalar(&p.Profile, oneOf(ProfileDefault, ProfileStrict)),
		"strict_for": scalars(&p.StrictFor, parseAuthor),
		"hold":       scalars(&p.Hold, parsePathGlob),
		"allow":      list(&p.Allow, allowance),
		"routine": mapping(fields{
			"action_bumps": scalar(&p.Routine.ActionBumps, parseAge),
		}),
		"approval": mapping(fields{
			"by":      scalars(&p.Approval.By, parseApprover),
			"count":   scalar(&p.Approval.Count, parseCount),
			"methods": notEmpty(scalars(&p.Approval.Methods, oneOf(MethodButton, MethodReview, MethodComment, MethodPasskey))),
			"self":    scalar(&p.Approval.Self, oneOf(SelfButton, SelfNever)),
		}),
		"branches": scalars(&p.Branches, parseBranchGlob),
		"comment":  scalar(&p.Comment, parseBool),
		"ci": mapping(fields{
			"cancel":        scalar(&p.CI.Cancel, parseBool),
			"approve_forks": scalar(&p.CI.ApproveForks, parseBool),
		}),
		"deploy": mapping(fields{
			"always": scalars(&p.Deploy.Always, parseText),
		}),
	}
}

// allowance reads a glob, or a mapping that narrows globs to some rules or severities.
func allowance(entry *Allowance) reader { return allowanceWith(entry, fields{}) }

func allowanceWith(entry *Allowance, keys fields) reader {
	paths := scalars(&entry.Paths, parsePathGlob)
	maps.Copy(keys, fields{
		"paths":  paths,
		"rules":  notEmpty(scalars(&entry.Rules, parseGlob)),
		"up_to":  scalar(&entry.UpTo, oneOf(Low, Medium, High)),
		"reason": scalar(&entry.Reason, parseText),
	})
	return func(v value) error {
		entry.Line = v.line
		if v.Kind == yaml.ScalarNode {
			return paths(v)
		}
		if err := mapping(keys)(v); err != nil {
			return err
		}
		if len(entry.Paths) == 0 {
			return v.errorf(`an entry of allow has no paths; for every path, write paths: ["**"]`)
		}
		return nil
	}
}

// The parse functions below return errors that continue a sentence which starts with the value.

func parseText(text string) (string, error) { return text, nil }

func oneOf[T ~string](choices ...T) func(string) (T, error) {
	return func(text string) (T, error) {
		names := make([]string, len(choices))
		for i, choice := range choices {
			if text == string(choice) {
				return choice, nil
			}
			names[i] = string(choice)
		}
		return "", fmt.Errorf("is not known; %s", suggest(text, names))
	}
}

func parseBool(text string) (bool, error) {
	switch strings.ToLower(text) {
	case "true", "yes", "on":
		return true, nil
	case "false", "no", "off":
		return false, nil
	}
	return false, errors.New("is neither true nor false")
}

func parseCount(text string) (int, error) {
	count, err := strconv.Atoi(text)
	if err != nil || count < 1 {
		return 0, errors.New("is not a whole number of 1 or more; to hold nothing, write mode: observe")
	}
	return count, nil
}

func parseAge(text string) (time.Duration, error) {
	units := map[string]time.Duration{"h": time.Hour, "d": 24 * time.Hour}
	number, unit := text[:len(text)-1], units[text[len(text)-1:]]
	count, err := strconv.ParseUint(number, 10, 16)
	if err != nil || count == 0 || unit == 0 {
		return 0, errors.New("is not an age; write days or hours above zero, such as 7d or 36h")
	}
	return time.Duration(count) * unit, nil
}

var (
	authorForm   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^@?([\w-]+(?:\[bot\])?)$`) })
	approverForm = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^@([\w-]+)(?:/(\w[\w.-]*))?$`) })
)

func parseAuthor(text string) (string, error) {
	match := authorForm().FindStringSubmatch(text)
	if match == nil {
		return "", errors.New(`is not a login; write one login an entry, or "bots"`)
	}
	return match[1], nil
}

func parseApprover(text string) (Approver, error) {
	match := approverForm().FindStringSubmatch(text)
	if match == nil {
		return Approver{}, errors.New(`is not a person or a team; write "@login" or "@org/team", in quotes`)
	}
	return Approver{Account: match[1], Team: match[2]}, nil
}

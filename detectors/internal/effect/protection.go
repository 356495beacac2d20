package effect

import (
	"path"
	"strings"
	"sync"

	"github.com/holdgate/holdgate/detectors/internal/clue"
)

var (
	settingHints = sync.OnceValue(func() *clue.Hints {
		return clue.NewHints("protect", "_destroy", "forceDestroy", "deletionPolicy", "deletion_policy", "replacePolicy", "removalPolicy", "removal_policy",
			"retainOnDelete", "retain_on_delete", "api_termination", "apiTermination")
	})
	toolHints = sync.OnceValue(func() *clue.Hints {
		return clue.NewHints("aws-cdk", "aws_cdk", "awscdk", "Amazon.CDK", "cdktf", "pulumi", "AWS::", "crossplane.io", "upbound.io", "cnrm.cloud", "services.k8s.aws")
	})
	// setting's groups are the name and the value, which may follow a YAML anchor or tag.
	setting = clue.NewSearch(`(?i)\b((?:enable_?)?(?:deletion|delete|termination|purge)_?protection(?:_?enabled)?|prevent_destroy|disable_?api_?termination|protect|retain_?on_?delete` +
		`|force_?destroy|(?:deletion|updatereplace|(?:apply_?)?removal)_?policy)["']?[ \t]*[:=(][ \t]*(?:(?:&|!!)\S+ +)*(?:(?:pulumi\.Bool|jsii\.Bool)\()?["']?([\w.!$]+)`)
	block           = clue.Pattern(`^\s*(?:resource|module|variable)\s+[^{=]+`)
	variableDefault = clue.Pattern(`^\s*default\s*=`)
)

// IsTerraform reports whether a lower-case path is in Terraform's language.
func IsTerraform(name string) bool { return clue.Among(path.Ext(name), ".tf .tfvars .tofu .hcl") }

// DeclaresResources reports whether a file is written for a tool that creates and deletes infrastructure.
func DeclaresResources(name, text string) bool {
	return IsTerraform(name) || MayDeclareResources(name) &&
		(strings.HasSuffix(name, ".tf.json") || strings.HasPrefix(path.Base(name), "pulumi.") || toolHints().In(text))
}

// MayDeclareResources is DeclaresResources by a name alone, Terraform aside.
func MayDeclareResources(name string) bool {
	return clue.Among(path.Ext(name), ".yaml .yml .json .template .ts .js .mjs .py .go .java .cs")
}

// MayAlterProtection reports whether the lines that a change adds and removes can bear on deletion protection.
func MayAlterProtection(name, changed string) bool {
	if !IsTerraform(name) {
		return MayDeclareResources(name) && settingHints().In(changed) && hasSetting(changed)
	}
	for line := range strings.Lines(changed) {
		if block().MatchString(line) || variableDefault().MatchString(line) || strings.Contains(line, "/*") || strings.Contains(line, "*/") {
			return true
		}
	}
	return settingHints().In(changed)
}

// ownerJoint stands between a setting and its block in a tag.
const ownerJoint clue.Tag = " of "

func hasSetting(text string) bool {
	var meter clue.Meter
	for range meter.All(setting, text) {
		return true
	}
	return !meter.Spend(0)
}

// protections returns the settings that guard a resource from deletion, and those that lift such a
// guard. A tag is the setting's name, with its block's in Terraform.
func protections(meter *clue.Meter, name, text string) (on, off []clue.Clue) {
	if !settingHints().In(text) {
		return nil, nil
	}
	terraform := IsTerraform(name)
	if terraform {
		text = withoutComments(meter, text, slashComments)
	}
	number, owner := 0, ""
	for line := range strings.Lines(text) {
		number++
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "#") || strings.HasPrefix(line, "//") {
			continue
		}
		if !meter.Skim(len(owner)) {
			break
		}
		code := line
		if header := block().FindString(line); terraform && header != "" {
			owner = clue.Squeeze(header)
		} else if variable, ok := strings.CutPrefix(owner, "variable "); ok {
			code = variableDefault().ReplaceAllLiteralString(line, variable+" =")
		}
		if !settingHints().In(code) {
			continue
		}
		for match := range meter.All(setting, code) {
			if !meter.Keeps(on) || !meter.Keeps(off) || !meter.Spend(len(owner)) {
				break
			}
			key, value := code[match[2]:match[3]], code[match[4]:match[5]]
			c := clue.Clue{Tag: clue.Tag(key), What: key, Identity: owner, Evidence: line, Line: number}
			if owner != "" {
				c.Tag += ownerJoint + clue.Tag(owner)
				c.What += " of " + owner
			}
			if guards(strings.ToLower(key), strings.ToLower(value)) {
				on = append(on, c)
			} else {
				off = append(off, c)
			}
		}
	}
	return on, off
}

// guards takes a value that is computed for one that protects.
func guards(name, value string) bool {
	value = value[strings.LastIndexByte(value, '.')+1:]
	if strings.HasPrefix(name, "force") {
		return value != "true"
	}
	return !clue.Among(value, "false null 0 no off disabled inactive delete destroy")
}

// Lifted compares two versions of a file. It returns the protections that are switched off, those
// that are gone, and those that are new, as which the gone ones of another file may have moved here.
func Lifted(name, before, after string) (switchedOff, gone, gained []clue.Clue) {
	meter := new(clue.Meter)
	meter.Allow(before)
	meter.Allow(after)
	wasOn, wasOff := protections(meter, name, before)
	on, off := protections(meter, name, after)
	replaced, squeezed := map[clue.Tag]bool{}, sync.OnceValue(func() string { return clue.Squeeze(before) })
	for _, c := range clue.New(wasOff, off) {
		// A resource that starts out unprotected has lost nothing.
		if before != "" && meter.Skim(len(before)/16) && strings.Contains(squeezed(), c.Identity) {
			switchedOff, replaced[c.Tag] = append(switchedOff, c), true
		}
	}
	for _, c := range clue.New(on, wasOn) {
		if !replaced[c.Tag] && !strings.HasPrefix(strings.ToLower(string(c.Tag)), "force") {
			gone = append(gone, c)
		}
	}
	if past := meter.Result(nil, after); past != nil {
		return past, nil, nil
	}
	return switchedOff, gone, clue.New(wasOn, on)
}

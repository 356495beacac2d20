package policy

import (
	"cmp"
	"slices"
)

// Defaults are an operator's policy that every repository starts from. Unlike a floor, a repository may loosen them.
type Defaults struct {
	policy *Policy
	// enforce lists globs of "owner/name", with letter case folded.
	enforce []string
}

// Inherited says which parts of a policy come from the operator's defaults, and not from the repository's own file.
type Inherited struct {
	Mode, Strict bool
	// Holds is how many of the first entries of Hold do. An Allowance says so itself.
	Holds int
}

// ParseDefaults reads defaults: the keys of a policy, `repos` under `allow`, and `enforce`. Every error is an *Error.
func ParseDefaults(data []byte) (*Defaults, error) {
	d := &Defaults{policy: Default()}
	keys := d.policy.operatorSchema()
	keys["enforce"] = scalars(&d.enforce, parseRepositoryGlob)
	if err := keys.parse(data, "the defaults"); err != nil {
		return nil, err
	}
	return d, nil
}

// For returns the policy of a repository, named "owner/name", that has no file of its own. Nil defaults give Default.
// An empty name is an unknown repository, which may be one that `enforce` lists, and is none that `repos` does.
func (d *Defaults) For(repository string) *Policy {
	if d == nil {
		return Default()
	}
	p := d.policy.within(repository)
	if mayList(d.enforce, repository) {
		p.Mode = ModeEnforce
	}
	for i := range p.Allow {
		p.Allow[i].IsInherited = true
	}
	p.Inherited = Inherited{Mode: true, Strict: true, Holds: len(p.Hold)}
	return p
}

// AsWritten returns the file's policy with all its entries, and the globs under `enforce`. The caller must not change them.
func (d *Defaults) AsWritten() (*Policy, []string) { return d.policy, d.enforce }

// Parse reads a repository's own file over the defaults, which may be nil. Each value in it replaces
// theirs, but the `hold` and `allow` lists add up. Every error is an *Error.
func (d *Defaults) Parse(repository string, data []byte) (*Policy, error) {
	start := d.For(repository)
	p := *start
	p.Mode, p.Profile, p.StrictFor, p.Hold, p.Allow = "", "", nil, nil, nil
	keys, setsAuthors := p.schema(), false
	readAuthors := keys["strict_for"]
	keys["strict_for"] = func(v value) error {
		setsAuthors = true
		return readAuthors(v)
	}
	if err := keys.parse(data, "the policy"); err != nil {
		return nil, err
	}
	p.Inherited.Mode = p.Inherited.Mode && p.Mode == ""
	p.Inherited.Strict = p.Inherited.Strict && p.Profile != ProfileStrict && (!setsAuthors || p.Profile == "" && start.Strict())
	if p.Mode, p.Profile = cmp.Or(p.Mode, start.Mode), cmp.Or(p.Profile, start.Profile); !setsAuthors {
		p.StrictFor = start.StrictFor
	}
	p.Hold, p.Allow = slices.Concat(start.Hold, p.Hold), slices.Concat(p.Allow, start.Allow)
	return &p, nil
}

// operatorSchema is that of a file which speaks of many repositories.
func (p *Policy) operatorSchema() fields {
	keys := p.schema()
	keys["allow"] = list(&p.Allow, func(entry *Allowance) reader {
		return allowanceWith(entry, fields{"repos": notEmpty(scalars(&entry.Repos, parseRepositoryGlob))})
	})
	return keys
}

// within returns a copy without the entries of `allow` that are for other repositories.
func (p *Policy) within(repository string) *Policy {
	applied := *p
	applied.Allow = slices.DeleteFunc(slices.Clone(p.Allow), func(entry Allowance) bool {
		return len(entry.Repos) > 0 && firstMatch(entry.Repos, fold(repository)) < 0
	})
	return &applied
}

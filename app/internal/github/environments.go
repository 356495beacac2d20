package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
)

// An Environment is a place that jobs deploy to.
type Environment struct {
	Name string `json:"name"`
	// AdminsMayBypass is nil if GitHub does not say.
	AdminsMayBypass *bool `json:"can_admins_bypass"`
}

// Environments returns the repository's environments.
func (r *Repo) Environments(ctx context.Context) ([]Environment, error) {
	type page struct {
		counted
		Environments []Environment `json:"environments"`
	}
	all, err := listIn(ctx, r, r.path("environments"), url.Values{}, func(p page) ([]Environment, *int) { return p.Environments, p.Total })
	if err != nil {
		return nil, fmt.Errorf("list environments: %w", err)
	}
	return all, nil
}

type protectionRule struct {
	Enabled bool `json:"enabled"`
	App     struct {
		ID int64 `json:"id"`
	} `json:"app"`
}

func (r *Repo) protectionRulesPath(environment string) string {
	return r.path("environments/" + url.PathEscape(environment) + "/deployment_protection_rules")
}

// IsGated reports whether an App is a protection rule of an environment.
func (r *Repo) IsGated(ctx context.Context, environment string, app int64) (bool, error) {
	reply, _, err := get[struct {
		Rules []protectionRule `json:"custom_deployment_protection_rules"`
	}](ctx, r, r.protectionRulesPath(environment))
	if err != nil {
		return false, fmt.Errorf("read the rules of environment %q: %w", environment, err)
	}
	return slices.ContainsFunc(reply.Rules, func(rule protectionRule) bool { return rule.Enabled && rule.App.ID == app }), nil
}

// Gate makes an App a protection rule of an environment, beside those that it has.
func (r *Repo) Gate(ctx context.Context, environment string, app int64) error {
	rule, _, err := send[protectionRule](ctx, r, http.MethodPost, r.protectionRulesPath(environment), &map[string]int64{"integration_id": app})
	if err == nil && !rule.Enabled {
		err = errors.New("the reply describes no enabled rule")
	}
	if err != nil {
		return fmt.Errorf("gate environment %q: %w", environment, err)
	}
	return nil
}

// A SecretStore is a place from which a repository's workflows get secrets.
type SecretStore string

// The stores that every job can read.
const (
	RepositorySecrets   SecretStore = "actions/secrets"
	OrganizationSecrets SecretStore = "actions/organization-secrets"
)

// EnvironmentSecrets is the store of one environment.
func EnvironmentSecrets(environment string) SecretStore {
	return SecretStore("environments/" + url.PathEscape(environment) + "/secrets")
}

// SecretNames returns the names in a store. GitHub never shows the values.
func (r *Repo) SecretNames(ctx context.Context, store SecretStore) ([]string, error) {
	type page struct {
		counted
		Secrets []named `json:"secrets"`
	}
	secrets, err := listIn(ctx, r, r.path(string(store)), url.Values{}, func(p page) ([]named, *int) { return p.Secrets, p.Total })
	if err != nil {
		return nil, fmt.Errorf("list %s: %w", store, err)
	}
	return namesOf(secrets), nil
}

package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"

	gh "github.com/google/go-github/v62/github"
)

// An Environment is a place that jobs deploy to.
type Environment struct {
	Name string
	// AdminsMayBypass is nil if GitHub does not say.
	AdminsMayBypass *bool
}

// Environments returns the repository's environments.
func (r *Repo) Environments(ctx context.Context) (all []Environment, err error) {
	listed, err := collectIn(func(at place) (*gh.EnvResponse, *gh.Response, error) {
		return r.api().Repositories.ListEnvironments(ctx, r.owner(), r.name(), &gh.EnvironmentListOptions{ListOptions: at.numbered()})
	}, func(page *gh.EnvResponse) ([]*gh.Environment, *int) { return page.Environments, page.TotalCount })
	if err != nil {
		return nil, fmt.Errorf("list environments: %w", err)
	}
	for _, environment := range listed {
		all = append(all, Environment{Name: environment.GetName(), AdminsMayBypass: environment.CanAdminsBypass})
	}
	return all, nil
}

func (r *Repo) protectionRulesPath(environment string) string {
	return r.path("environments/" + url.PathEscape(environment) + "/deployment_protection_rules")
}

// IsGated reports whether an App is a protection rule of an environment.
func (r *Repo) IsGated(ctx context.Context, environment string, app int64) (bool, error) {
	reply, _, err := get[gh.ListDeploymentProtectionRuleResponse](ctx, r, r.protectionRulesPath(environment))
	if err != nil {
		return false, fmt.Errorf("read the rules of environment %q: %w", environment, err)
	}
	return slices.ContainsFunc(reply.ProtectionRules, func(rule *gh.CustomDeploymentProtectionRule) bool {
		return rule.GetEnabled() && rule.GetApp().GetID() == app
	}), nil
}

// Gate makes an App a protection rule of an environment, beside those that it has.
func (r *Repo) Gate(ctx context.Context, environment string, app int64) error {
	asked := &gh.CustomDeploymentProtectionRuleRequest{IntegrationID: &app}
	rule, _, err := send[gh.CustomDeploymentProtectionRule](ctx, r, http.MethodPost, r.protectionRulesPath(environment), asked)
	if err == nil && !rule.GetEnabled() {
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
func (r *Repo) SecretNames(ctx context.Context, store SecretStore) (names []string, err error) {
	type page struct {
		counted
		Secrets []gh.Secret `json:"secrets"`
	}
	secrets, err := listIn(ctx, r, r.path(string(store)), url.Values{}, func(p page) ([]gh.Secret, *int) { return p.Secrets, p.Total })
	if err != nil {
		return nil, fmt.Errorf("list %s: %w", store, err)
	}
	for _, secret := range secrets {
		names = append(names, secret.Name)
	}
	return names, nil
}

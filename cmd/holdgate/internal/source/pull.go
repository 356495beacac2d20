package source

import (
	"context"
	"fmt"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"github.com/holdgate/holdgate/app"
)

// PullRequest selects a pull request, which is read through the API alone. head is optional: the commit that it must be at.
func PullRequest(ctx context.Context, client *app.Client, repo string, number int, head string) (*Source, error) {
	pull, err := client.PullRequest(ctx, repo, number)
	if err != nil {
		return nil, err
	}
	if head != "" && !strings.EqualFold(head, pull.Head) {
		return nil, fmt.Errorf("the pull request is at %s, not at %s; with --pr, --head takes a full commit id", pull.Head, head)
	}
	return &Source{Change: pull.Change, Subject: fmt.Sprintf("%s#%d against %s", pull.Repo, number, pull.Target), repoName: pull.Repo, pull: pull}, nil
}

// ParsePull reads a pull request's URL, which must be on the GitHub that apiURL serves, or OWNER/REPO#N.
func ParsePull(reference, apiURL string) (repo string, number int, err error) {
	form := regexp.MustCompile(`^(?:(?:https?://)?([^/@]+)/)?([\w.-]+/[\w.-]+)(?:#|/pull/)(\d+)(?:[/?#].*)?$`)
	parts := form.FindStringSubmatch(strings.TrimSpace(reference))
	if parts == nil {
		return "", 0, fmt.Errorf("%q is neither a pull request's URL nor OWNER/REPO#N, such as acme/widgets#42", reference)
	}
	api, err := url.Parse(apiURL)
	if err != nil {
		return "", 0, fmt.Errorf("read HOLDGATE_GITHUB_URL: %w", err)
	}
	site := func(host string) string {
		return strings.TrimPrefix(strings.TrimPrefix(strings.ToLower(host), "api."), "www.")
	}
	if host := parts[1]; host != "" && site(host) != site(api.Host) {
		return "", 0, fmt.Errorf("the pull request is on %s, but the token goes only to %s: if you trust that host, "+
			"set HOLDGATE_GITHUB_URL to its REST API (https://HOST/api/v3/ on Enterprise Server)", host, api.Host)
	}
	number, err = strconv.Atoi(parts[3])
	return parts[2], number, err
}

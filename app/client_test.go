package app

import (
	"fmt"
	"strings"
	"testing"

	"github.com/holdgate/holdgate/fixtures/githubtest"
)

func TestCommandsSayWhichTokenTheyNeed(t *testing.T) {
	t.Parallel()
	gh := githubtest.New(t, githubtest.App{Permissions: map[string]string{"checks": "write"}})
	owner, repo := gh.User("owner"), gh.NewRepo("acme", "widgets", githubtest.Files{"README.md": ""})
	repo.Grant(owner, githubtest.Admin)
	head := repo.Commit(repo.Tip("main"), githubtest.Files{"notes.txt": ""})
	repo.Push(owner, "topic", head)
	repo.Open(owner, "topic", "main")
	settings := gh.Settings(owner)
	settings.SelectedOnly, settings.Of(repo).Private = true, true

	wait := func(c *Client, out *strings.Builder) error {
		_, err := c.Wait(t.Context(), out, WaitOptions{Repo: "acme/widgets", Commit: head, AppID: githubtest.AppID})
		return err
	}
	doctor := func(c *Client, out *strings.Builder) error {
		_, err := c.Doctor(t.Context(), out, "acme/widgets", githubtest.AppID)
		return err
	}
	scan := func(c *Client, out *strings.Builder) error {
		pull, err := c.PullRequest(t.Context(), "acme/widgets", 1)
		if err == nil {
			fmt.Fprint(out, "against ", pull.Target)
		}
		return err
	}
	fineGrained := gh.FineGrainedToken(owner, "contents", "pull_requests", "actions", "administration", "environments", "secrets")
	for name, test := range map[string]struct {
		command     func(*Client, *strings.Builder) error
		token, want string
	}{
		"wait":                 {wait, fineGrained, "a fine-grained token no permission for them; use a classic token with the scope repo"},
		"wait, classic":        {wait, gh.Token(owner), "no verdict"},
		"doctor":               {doctor, fineGrained, "Fix: Use a classic token with the scope repo"},
		"doctor, classic":      {doctor, gh.Token(owner), "the token sees no check"},
		"scan":                 {scan, fineGrained, "against main"},
		"scan, contents alone": {scan, gh.FineGrainedToken(owner, "contents"), "may read Contents and Pull requests"},
		"scan, no contents":    {scan, gh.FineGrainedToken(owner, "pull_requests"), "may read Contents and Pull requests"},
	} {
		client, err := NewClient(settings.URL, test.token)
		check(t, err)
		var out strings.Builder
		err = test.command(client, &out)
		if got := fmt.Sprintln(out.String(), err); !strings.Contains(got, test.want) {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

package enforce

import (
	"fmt"
	"strings"

	"github.com/holdgate/holdgate/app/internal/github"
	"github.com/holdgate/holdgate/app/internal/manifest"
)

// sayInstalled reports false if the App is known not to be at work on the account.
func (s *survey) sayInstalled() bool {
	switch {
	case s.appsHidden != "":
		return true
	case s.installed == nil:
		s.say(failed, fmt.Sprintf("App %d is not installed on %s.", s.appID, s.account.Login), "Choose Install App on the App's settings page.")
		return false
	case s.installed.SuspendedAt != "":
		s.say(failed, fmt.Sprintf("%s is suspended.", s.appName()), "Unsuspend it at "+s.installed.URL)
		return false
	}
	return true
}

func (s *survey) appName() string {
	if s.installed == nil {
		return fmt.Sprint("App ", s.appID)
	}
	return fmt.Sprintf("App %d (%s)", s.appID, s.installed.Slug)
}

func (s *survey) sayPermissions() {
	if s.installed == nil {
		s.say(unknown, fmt.Sprintf("The App's permissions are unchecked: %s.", s.appsHidden),
			"Compare the installation's page with app.yml. An organisation's owner can use a token with the scope read:org.")
		return
	}
	missing := manifest.Missing(s.installed.Permissions, s.installed.Events)
	if missing == nil {
		s.say(fine, "The App has the permissions and events that it needs.", "")
		return
	}
	s.say(failed, fmt.Sprintf("The App lacks %s.", strings.Join(missing, ", ")),
		"Add them under Permissions & events in the App's settings, then accept the change at "+s.installed.URL)
}

func (s *site) sayNotKnownCovered() {
	if s.checksErr != nil {
		s.say(unknown, fmt.Sprintf("%s may not be installed here: the token cannot read checks (%s).", s.appName(), github.Reason(s.checksErr)),
			"Use a classic token with the scope repo, such as the one that `gh auth token` prints. A fine-grained token cannot be given Checks.")
		return
	}
	s.say(unknown, fmt.Sprintf("%s may not be installed here: the token sees no check of its on the tip of %s.", s.appName(), s.DefaultBranch),
		"See that the installation's Repository access includes "+s.FullName+".")
}

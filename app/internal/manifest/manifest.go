// Package manifest is app.yml: what the App asks of GitHub, and whether it has been granted that.
package manifest

import (
	_ "embed"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

// appYML is a copy of the app.yml at the root, which go:embed cannot reach.
//
//go:embed app.yml
var appYML []byte

// A Manifest is read from app.yml, and sent to GitHub as JSON.
// https://docs.github.com/en/apps/sharing-github-apps/registering-a-github-app-from-a-manifest
type Manifest struct {
	Name         string            `json:"name"`
	Description  string            `json:"description"`
	URL          string            `json:"url"`
	Public       bool              `json:"public"`
	Permissions  map[string]string `json:"default_permissions" yaml:"default_permissions"`
	Events       []string          `json:"default_events" yaml:"default_events"`
	RedirectURL  string            `json:"redirect_url"`
	CallbackURLs []string          `json:"callback_urls"`
	Hook         struct {
		URL string `json:"url"`
	} `json:"hook_attributes"`
}

// Read returns the manifest, without the addresses that differ from one server to the next.
func Read() (m Manifest) {
	if err := yaml.Unmarshal(appYML, &m); err != nil {
		panic("the embedded app.yml: " + err.Error())
	}
	return m
}

var levels = map[string]int{"read": 1, "write": 2, "admin": 3}

// Missing lists, for people to read, what the manifest asks for beyond the permissions and events of an App or an installation.
func Missing(permissions map[string]string, events []string) (missing []string) {
	m := Read()
	for _, name := range slices.Sorted(maps.Keys(m.Permissions)) {
		if levels[permissions[name]] < levels[m.Permissions[name]] {
			missing = append(missing, name+" ("+m.Permissions[name]+")")
		}
	}
	for _, event := range m.Events {
		// The events of checks come with their permission.
		if !slices.Contains(events, event) && !strings.HasPrefix(event, "check_") {
			missing = append(missing, event+" (event)")
		}
	}
	return missing
}

package gitrepo

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"

	"github.com/go-git/go-git/v5/plumbing/format/config"
)

// setting returns one value from the repository's own configuration, or "" if it has none or that cannot be read.
// It is only for names. Nothing that it returns can change what a commit appears to hold.
func (r *Repo) setting(section, subsection, key string) string {
	text, _ := os.ReadFile(filepath.Join(r.commonDir, "config"))
	settings := config.New()
	_ = config.NewDecoder(bytes.NewReader(text)).Decode(settings)
	return settings.Section(section).Subsection(subsection).Option(key)
}

// Name returns "owner/name" as the address of the remote origin has it, or "".
func (r *Repo) Name() string {
	form := regexp.MustCompile(`^(?:\w+://[^/]+/|[^/:]+:)([\w.-]+/[\w.-]+?)(?:\.git)?/?$`)
	if parts := form.FindStringSubmatch(r.setting("remote", "origin", "url")); parts != nil {
		return parts[1]
	}
	return ""
}

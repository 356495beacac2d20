package setup

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Credentials are what the server needs to act as the App. Their JSON form is stored.
type Credentials struct {
	AppID         int64  `json:"app_id"`
	PrivateKey    string `json:"private_key"`
	WebhookSecret string `json:"webhook_secret"`

	// The rest is empty for an App that was registered by hand, or by a release that did not store it.

	// ClientID and ClientSecret are for signing people in.
	ClientID     string `json:"client_id,omitempty"`
	ClientSecret string `json:"client_secret,omitempty"`
	// GitHubURL is the base of the REST API of the GitHub that has the App.
	GitHubURL string `json:"github_url,omitempty"`
	// PublicURL is where the App's webhook and callback point. It has no trailing slash.
	PublicURL string `json:"public_url,omitempty"`
}

// Missing names the credentials that are not set, as the operator knows them.
func (c Credentials) Missing() (variables []string) {
	if c.AppID == 0 {
		variables = append(variables, "HOLDGATE_APP_ID")
	}
	if c.PrivateKey == "" {
		variables = append(variables, "HOLDGATE_PRIVATE_KEY_FILE")
	}
	if c.WebhookSecret == "" {
		variables = append(variables, "HOLDGATE_WEBHOOK_SECRET")
	}
	return variables
}

// Load returns the credentials in a file, or none if there is no such file.
func Load(path string) (Credentials, error) {
	var stored Credentials
	text, err := os.ReadFile(filepath.Clean(path))
	if errors.Is(err, fs.ErrNotExist) {
		return stored, nil
	}
	if err != nil {
		return stored, fmt.Errorf("read the App's credentials: %w; run as the user who set holdgate up", err)
	}
	// The decoder's error may quote a secret, so it is not repeated.
	if json.Unmarshal(bytes.TrimPrefix(text, []byte("\ufeff")), &stored) != nil || stored.Missing() != nil {
		return Credentials{}, fmt.Errorf("the App's credentials in %s are damaged; restore the file, or remove it to register a new App", path)
	}
	return stored, nil
}

// createBeside creates an empty file, with mode 0600, that can be renamed to path.
func createBeside(path string) (*os.File, error) {
	return os.CreateTemp(filepath.Dir(path), filepath.Base(path))
}

func checkWritable(path string) error {
	file, err := createBeside(path)
	if err != nil {
		return err
	}
	return errors.Join(file.Close(), os.Remove(file.Name()))
}

// save writes the file whole or not at all, for its owner alone.
func (c Credentials) save(path string) error {
	file, err := createBeside(path)
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	if err := errors.Join(json.NewEncoder(file).Encode(c), file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}

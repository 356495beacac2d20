// Package lockfile reduces a lockfile to where its packages come from.
//
// Each format gives a map of up to five sections, which are maps in turn. Versions, checksums
// and addresses that nothing is fetched from, such as a home page, are left out.
package lockfile

import (
	"crypto/sha256"
	"fmt"
	"hash"
	"io"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/limit"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

// The sections.
const (
	// Registries has an entry for each origin that serves published packages. Its value is the
	// first address there, a space, and a digest of them all.
	Registries = "registries"
	// CodeHosts is the same for tools whose every package comes from its own repository. Anyone
	// can publish anything on such a host, so it does not count as a registry.
	CodeHosts = "hosts"
	// Homes gives the repository of each such package.
	Homes = "homes"
	// Owners gives, for each vendor of such packages, the accounts that they come from, with spaces between.
	Owners = "owners"
	// Addresses has an entry for each thing that is fetched by its own address.
	Addresses = "addresses"
)

// Origin returns the scheme, host and port of a web address. It returns "" for anything else,
// and for an address whose host readers could disagree on.
func Origin(address string) string {
	scheme, rest, _ := strings.Cut(address, "://")
	host, _, _ := strings.Cut(rest, "/")
	scheme, host = strings.ToLower(scheme), strings.ToLower(host)
	isOdd := func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < '0' || r > '9') && !strings.ContainsRune(".-_:", r)
	}
	switch {
	case host == "" || strings.ContainsFunc(host, isOdd):
		return ""
	case scheme == "https":
		return "https://" + strings.TrimSuffix(host, ":443")
	case scheme == "http":
		return "http://" + strings.TrimSuffix(host, ":80")
	}
	return ""
}

// sources collects the sections of one file.
type sources struct {
	root    *tree.Node
	entries map[[2]string]*tree.Node
	digests map[*tree.Node]hash.Hash
	// size has the entries, and the text of every look-up. Reading stops once it is past a cap.
	size tree.Size
}

// reduce returns the format in which read finds the sources of what parse returns.
func reduce(name string, parse func(string, tree.Keep) (*tree.Node, error), keep tree.Keep, read func(*sources, *tree.Node)) *tree.Format {
	return tree.NewFormat(name, func(text string) (*tree.Node, error) {
		root, err := parse(text, keep)
		if err == nil {
			err = checkRepeats(root)
		}
		if err != nil {
			return nil, err
		}
		s := &sources{root: &tree.Node{Kind: tree.Map, Line: 1}, entries: map[[2]string]*tree.Node{}, digests: map[*tree.Node]hash.Hash{}}
		read(s, root)
		for entry, digest := range s.digests {
			entry.Text += fmt.Sprintf(" %x", digest.Sum(nil))
		}
		return s.root, s.size.Err()
	})
}

func checkRepeats(root *tree.Node) (err error) {
	root.Walk(func(n *tree.Node) {
		if len(n.Fields()) <= limit.KeyRepeats.Max {
			return
		}
		count := make(map[string]int, len(n.Kids))
		for _, kid := range n.Kids {
			if count[kid.Key]++; count[kid.Key] > limit.KeyRepeats.Max && err == nil {
				err = tree.Past(limit.KeyRepeats)
			}
		}
	})
	return err
}

// entry returns an entry of a section, adding it if it is new. It shares no memory with the file.
func (s *sources) entry(section, key, text string, line int) *tree.Node {
	s.size.Bytes += len(key)
	if known := s.entries[[2]string{section, key}]; known != nil {
		return known
	}
	parent := s.root.Get(section)
	if parent == nil {
		parent = &tree.Node{Kind: tree.Map, Line: line, Key: section}
		s.root.Kids = append(s.root.Kids, parent)
	}
	entry := &tree.Node{Kind: tree.String, Line: line, Key: strings.Clone(key), Text: strings.Clone(text)}
	// An entry and its digest take the room of several values.
	s.size.Values, s.size.Bytes = s.size.Values+4, s.size.Bytes+len(text)
	if s.size.Err() == nil {
		parent.Kids, s.entries[[2]string{section, key}] = append(parent.Kids, entry), entry
	}
	return entry
}

// address records something fetched by its own address, with whatever pins its version.
func (s *sources) address(line int, address string, pins ...string) {
	for _, pin := range pins {
		if pin != "" {
			address += "#" + pin
		}
	}
	s.entry(Addresses, address, address, line)
}

// served records an address under its origin.
func (s *sources) served(section string, line int, address string) {
	origin := Origin(address)
	if origin == "" {
		s.address(line, address)
		return
	}
	entry := s.entry(section, origin, address, line)
	if s.size.Err() != nil {
		return
	}
	if s.digests[entry] == nil {
		s.digests[entry] = sha256.New()
	}
	_, _ = io.WriteString(s.digests[entry], address+"\x00") // a hash never fails
}

// hosted records a package that comes from its own repository.
func (s *sources) hosted(name string, address *tree.Node, home string) {
	s.served(CodeHosts, address.Line, address.Text)
	if entry := s.entry(Homes, name, home, address.Line); entry.Text != home {
		s.address(address.Line, address.Text)
	}
}

// owned records the account that has a vendor's repository or archive.
func (s *sources) owned(vendor string, address *tree.Node) {
	parsed, err := url.Parse(strings.ToLower(address.Text))
	if err != nil {
		s.address(address.Line, address.Text)
		return
	}
	folder := path.Clean("/" + parsed.Path)[1:]
	owner, _, _ := strings.Cut(strings.TrimPrefix(strings.TrimPrefix(folder, "repos/"), "api/v4/projects/"), "/")
	account := parsed.Host + "/" + url.PathEscape(owner)
	entry := s.entry(Owners, vendor, account, address.Line)
	s.size.Bytes += len(entry.Text)
	switch accounts := strings.Fields(entry.Text); {
	case slices.Contains(accounts, account):
	case len(accounts) < limit.VendorAccounts.Max:
		entry.Text += " " + account
	default:
		s.address(address.Line, address.Text)
	}
}

// archiveHome returns the folder of an archive, less the parts that name a version.
func archiveHome(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return address
	}
	parts := strings.Split(path.Dir(parsed.Path), "/")
	for i, part := range parts {
		if number := strings.TrimPrefix(part, "v"); strings.Contains(number, ".") && number[0] >= '0' && number[0] <= '9' {
			parts[i] = "*"
		}
	}
	return strings.ToLower(parsed.Host + strings.Join(parts, "/"))
}

// eachText visits every string with the map or list that has it.
func (s *sources) eachText(parent *tree.Node, visit func(parent, text *tree.Node)) {
	for _, kid := range parent.Kids {
		if s.size.Err() != nil {
			return
		}
		if kid.Kind == tree.String {
			visit(parent, kid)
		}
		s.eachText(kid, visit)
	}
}

func keepAll(_, _ string) bool { return true }

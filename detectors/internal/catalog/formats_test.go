package catalog

import "testing"

// FuzzOwnFormats tries the readers that only one tool has, each through its surface.
func FuzzOwnFormats(f *testing.F) {
	for _, seed := range []string{
		`((nil . ((eval . (load "a;b")) (x . ?\)) (y . #'z))) ("src" (c-mode (a . 1))))`,
		"Match exec \"true\"\nHost a\n\tProxyCommand=nc %h\n",
		"{ description = \"a\"; shellHook = ''b''; }",
		"# <% 1 %>\nrequire: [a]\n",
		"@daily true\nA=b\n",
		"[include]\npath = a\n[core]\npager = b\n",
		`<component name="RunManager"><configuration><option name="a" value="b"/></configuration></component>`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, path := range []string{".dir-locals.el", ".ssh/config", "flake.nix", ".rubocop.yml", ".eslintrc", "crontab", ".vimrc", ".gitconfig", "a.run.xml"} {
			for _, s := range Match(path) {
				first, err := s.Read(BaseName(path), []byte(text))
				if err != nil {
					continue
				}
				second, _ := s.Read(BaseName(path), []byte(text))
				if changes := s.Compare(first, second, nil); len(changes) > 0 {
					t.Errorf("%s differs from itself: %s", path, changes[0].Summary())
				}
			}
		}
	})
}

func FuzzPackageManifests(f *testing.F) {
	f.Add("-r a.txt\nb @ https://example.invalid/b \\\n --hash=x # c\n-i")
	f.Add("group :test do\n  gem 'a', require: false\nend\nsource \"x\"")
	f.Add("repositories { maven { url 'https://example.invalid' } }\n\"a\" \"\\u0062\"")
	f.Add("module a\nreplace b => ./c\n")
	f.Fuzz(func(t *testing.T, text string) {
		for _, s := range packages {
			if root, err := s.Read("build.gradle", []byte(text)); err == nil && len(s.Compare(root, root, nil)) > 0 {
				t.Errorf("%s: a file differs from itself", s.Paths)
			}
		}
	})
}

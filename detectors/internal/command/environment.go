package command

import (
	"slices"
	"strings"
)

// environment returns the variables that matter to a call. A script is also given, exported or
// not, those that may name a file of the repository.
func (s *shell) environment(words []string) map[string][]string {
	env := map[string][]string{}
	if slices.ContainsFunc(words, func(word string) bool { return strings.HasSuffix(word, "sh") }) || strings.Contains(words[0], "/") {
		for _, vars := range []map[string][]string{s.given, s.vars} {
			for name, values := range vars {
				if slices.ContainsFunc(values, mayNameFile) {
					env[name] = values
				}
			}
		}
	}
	for _, name := range loaderVariables {
		if values := s.vars[name]; len(values) > 0 {
			env[name] = values
		}
	}
	return env
}

func mayNameFile(value string) bool {
	return strings.HasPrefix(value, Top) || strings.ContainsAny(value, "/.") && !strings.ContainsAny(value, ":\n"+Unknown) && value[0] != '/'
}

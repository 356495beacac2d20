package files

import (
	"path"
	"strings"
	"unicode"
)

// Fold returns the one spelling of all the paths that macOS or Windows take for the same: letter
// case goes, as do the characters that HFS+ ignores, and NTFS's streams and trailing dots and
// spaces. A backslash separates names.
func Fold(path string) string {
	plain, hasUpper := true, false
	for i := 0; i < len(path) && plain; i++ {
		switch c := path[i]; {
		case c >= 'a':
			plain = c < 0x80
		case c == '.' || c == ' ':
			plain = i+1 < len(path) && path[i+1] != '/'
		default:
			plain, hasUpper = c != '\\' && c != ':', hasUpper || c >= 'A' && c <= 'Z'
		}
	}
	if plain && hasUpper {
		return strings.ToLower(path)
	} else if plain {
		return path
	}
	names := strings.Split(strings.Map(foldRune, path), "/")
	for i, name := range names {
		name, _, _ = strings.Cut(name, ":")
		if trimmed := strings.TrimRight(name, ". "); trimmed != "" {
			names[i] = trimmed
		}
	}
	return strings.Join(names, "/")
}

func foldRune(r rune) rune {
	switch {
	case r == '\\':
		return '/'
	case r >= 0x200C && r <= 0x200F, r >= 0x202A && r <= 0x202E, r >= 0x206A && r <= 0x206F, r == 0xFEFF:
		return -1
	}
	// Through upper case, so that the long s and the dotless i fold too.
	return unicode.ToLower(unicode.ToUpper(r))
}

// Join adds a name to a folder's path without cleaning it. The top folder's path is "".
func Join(folder, name string) string {
	if folder == "" {
		return name
	}
	return folder + "/" + name
}

// Dir returns the folder of a path, "" at the top.
func Dir(filePath string) string {
	folder, _ := path.Split(filePath)
	return strings.TrimSuffix(folder, "/")
}

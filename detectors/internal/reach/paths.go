package reach

import (
	"path"
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/command"
	"github.com/holdgate/holdgate/detectors/internal/files"
	"github.com/holdgate/holdgate/detectors/internal/glob"
	"github.com/holdgate/holdgate/detectors/internal/limit"
)

// absolute returns a folder or file of the repository as a script would spell it.
func absolute(name string) string { return command.Absolute(command.Top, name) }

// candidates returns the paths in the repository that a name may mean, seen from dir. They may have wildcards.
func (w *walker) candidates(from trail, dir, name string) []string {
	if strings.Trim(name, command.Unknown) == "" || !w.spend(1+len(name)/matchesPerStep) || strings.Contains(name, "://") || strings.ContainsAny(name, "\n\x03"+command.Stream) {
		return nil
	}
	name = command.Absolute(dir, strings.ReplaceAll(name, `\`, "/"))
	if start, _, merged := strings.Cut(name, command.Several); merged && strings.HasPrefix(command.Top, start) { //nolint:gocritic // start may be a part of Top
		name = command.Top + "/" + name[len(start):]
	}
	if rest, ok := strings.CutPrefix(name, command.Unknown); ok && strings.HasPrefix(rest, command.Top) {
		// Only nothing, or make's @, can stand before a whole path.
		name = rest
	} else if ok {
		return w.guess(from, dir, rest)
	}
	if name = path.Clean(name); name == command.Top {
		return []string{""}
	}
	if inside, ok := strings.CutPrefix(name, command.Top+"/"); ok {
		for _, mount := range from.mounts {
			if below, ok := strings.CutPrefix(inside+"/", mount+"/"); ok {
				return append(w.candidates(trail{}, command.Top, "./"+below), withWildcards(inside)...)
			}
		}
		return withWildcards(inside)
	}
	if command.IsElsewhere(name) {
		return nil
	}
	// The checkout may be mounted anywhere, as in /workspace/ci/run.sh.
	for rest, more := name[1:], true; more; _, rest, more = strings.Cut(rest, "/") {
		if rest != "" && w.spend(len(rest)/matchesPerStep) && w.tree.At(rest).IsFile() {
			return []string{rest}
		}
		if !strings.Contains(rest, command.Several) {
			continue
		}
		if patterns := withWildcards(rest); slices.ContainsFunc(patterns, func(p string) bool { return len(w.matching(p)) > 0 }) {
			return patterns
		}
	}
	return nil
}

// guess handles a path that starts with a variable. Such a variable nearly always names the top,
// the working folder, or a folder on the way to the script. Failing those, it may be any.
func (w *walker) guess(from trail, dir, rest string) []string {
	if !strings.HasPrefix(rest, "/") {
		return nil
	}
	bases := []string{""}
	if inside, ok := strings.CutPrefix(dir, command.Top+"/"); ok {
		bases = append(bases, inside)
	}
	for folder := files.Dir(from.file); folder != ""; folder = files.Dir(folder) {
		bases = append(bases, folder)
	}
	var all []string
	for _, base := range bases {
		if joined := path.Join(".", base, rest); !strings.HasPrefix(joined, "..") {
			all = append(all, withWildcards(joined)...)
		}
	}
	if !slices.ContainsFunc(all, w.tree.Has) && !isPattern(rest) && !strings.Contains(rest, command.Unknown) {
		all = append(all, "**"+path.Clean(rest))
	}
	return all
}

// withWildcards makes wildcards of the unknown parts of a path. A path of nothing else means no file in particular.
func withWildcards(name string) []string {
	if !strings.ContainsAny(name, "*?"+command.Unknown+command.Several) && strings.Trim(name, "/. ") != "" {
		return []string{name}
	}
	name = unknownParts.Replace(name)
	if strings.Trim(files.Fold(name), "*/.") == "" {
		return nil
	}
	// Matching takes time in the power of the deep wildcards, so the second stands for all up to the last.
	if parts := strings.Split(name, "**"); len(parts) > 3 {
		name = parts[0] + "**" + parts[1] + "**" + parts[len(parts)-1]
	}
	first, last := strings.Index(name, command.Several), strings.LastIndex(name, command.Several)
	if first == last {
		return []string{command.Pattern(name)}
	}
	return []string{name[:first] + "*" + name[last+1:], name[:first] + "*/**/*" + name[last+1:]}
}

var unknownParts = strings.NewReplacer(command.Unknown+command.Unknown, "*", command.Unknown, "*", "?", "*")

func isPattern(name string) bool { return strings.Contains(name, "*") }

// matching returns the files that a name matches, if it is a pattern.
func (w *walker) matching(pattern string) []string {
	found, known := w.matches[pattern]
	if known || !isPattern(pattern) {
		return found
	}
	var descend func(folder string, entry files.Entry, rest glob.Pattern)
	descend = func(folder string, entry files.Entry, rest glob.Pattern) {
		switch {
		case len(rest) == 0 && entry.Mode != files.Folder:
			found = append(found, folder)
		case len(rest) == 0 || entry.Mode != files.Folder:
		case rest[0] == "**":
			below := w.filesUnder(entry.ID)
			w.spend(len(below) / matchesPerStep)
			for _, file := range below {
				if glob.Name(rest[len(rest)-1], file.foldedName) && rest.Match(strings.Split(files.Fold(file.path), "/")) {
					found = append(found, files.Join(folder, file.path))
				}
			}
		default:
			kids := w.tree.List(entry.ID)
			w.spend(len(kids) / matchesPerStep)
			for _, kid := range kids {
				if glob.Name(rest[0], files.Fold(kid.Name)) && w.spend(1) {
					descend(files.Join(folder, kid.Name), kid, rest[1:])
				}
			}
		}
	}
	descend("", files.Entry{Mode: files.Folder, ID: w.tree.Root}, strings.Split(files.Fold(pattern), "/"))
	w.matches[pattern] = found
	return found
}

type listedFile struct{ path, foldedName string }

// filesUnder lists a folder, by its id, at every depth.
func (w *walker) filesUnder(id string) []listedFile {
	below, known := w.listings[id]
	if !known {
		w.tree.Walk("", id, func(file string, entry files.Entry) {
			if w.spend(1) && w.tree.Spend(limit.ExpandedText, len(file)+matchesPerStep) {
				below = append(below, listedFile{file, path.Base(files.Fold(entry.Name))})
			}
		})
		w.listings[id] = below
	}
	return below
}

// folders returns the folders of the repository that a working folder may be.
func (w *walker) folders(from trail, dir string) []string {
	if dir == command.Unknown {
		return slices.Compact([]string{"", files.Dir(from.file)})
	}
	var folders []string
	for _, folder := range w.candidates(from, command.Top, dir) {
		if !isPattern(folder) {
			folders = append(folders, folder)
			continue
		}
		matches := w.matching(folder + "/*")
		w.spend(len(matches) / matchesPerStep)
		for _, file := range matches {
			folders = append(folders, files.Dir(file))
		}
	}
	// A container or another checkout is taken to hold the top.
	if len(folders) == 0 && !strings.HasPrefix(dir, "/elsewhere") {
		return []string{""}
	}
	return slices.Compact(folders)
}

// manifestFolder returns the nearest folder, from folder upwards, that has one of the names.
func (w *walker) manifestFolder(folder string, names ...string) string {
	for at := folder; ; at = files.Dir(at) {
		if !w.spend(1+len(at)/matchesPerStep) || slices.ContainsFunc(names, func(name string) bool { return w.tree.Has(files.Join(at, name)) }) {
			return at
		}
		if at == "" {
			return folder
		}
	}
}

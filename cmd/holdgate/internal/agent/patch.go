package agent

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// This is the patch format of Codex, which Copilot and Cursor use too: https://github.com/openai/codex/tree/main/codex-rs/apply-patch

const patchBegins = "*** Begin Patch"

var fileHeader = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^[^\S\n]*\*\*\* (Add|Delete|Update) File: (.*)$`)
})

var changeOfFolder = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:^|[\n;&("'])\s*cd\s+(?:'([^']*)'|"([^"]*)"|([^\s;&]+))`)
})

// patchIn returns the writes of a command that holds a whole patch, which Codex takes for that patch, in the folder that the command enters.
func (e *Event) patchIn(command string) []Write {
	before, _, begins := strings.Cut(command, patchBegins)
	if !begins || !strings.Contains(command, "apply_patch") && !strings.Contains(command, "applypatch") {
		return nil
	}
	there := *e
	for _, folder := range changeOfFolder().FindAllStringSubmatch(before, -1) {
		there.Dir = there.resolve(strings.NewReplacer("${HOME}", "~", "$HOME", "~").Replace(folder[1]+folder[2]+folder[3]) + "/")
	}
	writes, _ := there.readPatch(command) // if it names no file, it only speaks of patches
	return writes
}

func (e *Event) readPatch(text string) (all []Write, _ error) {
	_, text, _ = strings.Cut(toLF(text), patchBegins)
	if end := strings.LastIndex(text, "*** End Patch"); end >= 0 {
		text = text[:end]
	}
	headers := fileHeader().FindAllStringSubmatchIndex(text, -1)
	if len(headers) == 0 {
		return nil, errors.New("its patch names no file")
	}
	for i, at := range headers {
		body, path := text[at[1]:], e.resolve(strings.TrimSpace(text[at[4]:at[5]]))
		if i+1 < len(headers) {
			body = text[at[1]:headers[i+1][0]]
		}
		lines := strings.Split(strings.Trim(body, "\n"), "\n")
		switch text[at[2]:at[3]] {
		case "Add":
			all = append(all, whole(path, signed(lines, "+")))
		case "Delete":
			all = append(all, Write{Path: path, IsRemoval: true})
		default:
			w := Write{Path: path}
			if to, isMove := strings.CutPrefix(strings.TrimSpace(lines[0]), "*** Move to: "); isMove {
				w.Path, w.From, lines = e.resolve(strings.TrimSpace(to)), path, lines[1:]
			}
			w.Removed, w.Added, w.Result = signed(lines, "-"), signed(lines, "+"), byLF(func(old string) (string, bool) { return update(old, lines) })
			all = append(all, w)
		}
	}
	return all, nil
}

// signed returns the text of the lines that have one of some signs. An empty line has a space.
func signed(lines []string, signs string) string {
	var text strings.Builder
	for _, line := range lines {
		if line = cmp.Or(line, " "); strings.Contains(signs, line[:1]) {
			text.WriteString(line[1:] + "\n")
		}
	}
	return text.String()
}

// update applies the chunks of one file, each where its lines are first found after the last. It knows only of exact matches.
func update(old string, lines []string) (string, bool) {
	if old != "" && !strings.HasSuffix(old, "\n") {
		old += "\n"
	}
	var done, appended string
	seek := func(text string) bool {
		at := strings.Index("\n"+old, "\n"+text)
		if at >= 0 {
			done, old = done+old[:at], old[at+len(text):]
		}
		return at >= 0
	}
	for len(lines) > 0 {
		if anchor, opens := strings.CutPrefix(lines[0], "@@"); opens {
			if anchor = strings.TrimPrefix(anchor, " "); anchor != "" {
				if !seek(anchor + "\n") {
					return "", false
				}
				done += anchor + "\n"
			}
			lines = lines[1:]
			continue
		}
		end := slices.IndexFunc(append(slices.Clip(lines), "@@"), func(line string) bool { return strings.HasPrefix(line, "@@") })
		chunk := lines[:end]
		before, after := signed(chunk, "- "), signed(chunk, "+ ")
		switch lines = lines[end:]; {
		case before == "":
			appended += after
		case slices.Contains(chunk, "*** End of File") && strings.Count(old, before) > 1, !seek(before):
			return "", false
		default:
			done += after
		}
	}
	return done + old + appended, true
}

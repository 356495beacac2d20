package install

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/holdgate/holdgate/cmd/holdgate/internal/agent"
	"github.com/holdgate/holdgate/cmd/holdgate/internal/githook"
)

// Agent returns the edit that adds holdgate to the user's own settings for an agent, or else removes it.
// flags are for the hook's command. The file keeps its layout and its comments.
func Agent(a agent.Agent, home, flags string, adds bool) ([]Edit, error) {
	return plan(filepath.Join(a.Dir(home), a.File), 0o600, func(text string) (string, error) {
		body := strings.TrimPrefix(text, "\ufeff")
		root, err := hujson.Parse([]byte(body))
		if strings.TrimSpace(body) == "" {
			root, err = hujson.Parse([]byte("{}\n"))
		}
		settings, isObject := root.Value.(*hujson.Object)
		if err != nil || !isObject {
			return "", cmp.Or(err, errors.New("it is not a JSON object"))
		}
		if off := root.Find("/disableAllHooks"); adds && off != nil && strings.TrimSpace(string(hujson.Value{Value: off.Value}.Pack())) == "true" {
			return "", errors.New(`"disableAllHooks" is true, so the hook would never run`)
		}
		hadOurs := removeHooks(settings, a)
		if adds {
			err = addHooks(settings, a, githook.Program()+" hook "+a.Name+flags, layoutOf(settings, body))
		} else if !hadOurs {
			return text, nil
		} else if rest := string(root.Clone().Pack()); regexp.MustCompile(`^\s*\{\s*("version": 1\s*)?\}\s*$`).MatchString(rest) {
			return "", nil
		}
		return strings.TrimSuffix(text, body) + root.String(), err
	})
}

// A layout is how a file starts a line, and indents by one level.
type layout struct{ newline, indent string }

func layoutOf(settings *hujson.Object, text string) layout {
	l := layout{"\n", "  "}
	if strings.Contains(text, "\r\n") {
		l.newline = "\r\n"
	}
	if len(settings.Members) > 0 {
		before := string(settings.Members[0].Name.BeforeExtra)
		if at := strings.LastIndexByte(before, '\n'); at >= 0 && strings.TrimSpace(before[at:]) == "" {
			l.indent = before[at+1:]
		}
	}
	return l
}

func (l layout) at(depth int) hujson.Extra {
	return hujson.Extra(l.newline + strings.Repeat(l.indent, depth))
}

// after returns what goes before a new last item. It takes over the comments at the end, so that they stay beside what they are about.
func (l layout) after(end *hujson.Extra, depth int) hujson.Extra {
	comments := commentsOf(*end)
	*end = (*end)[len(comments):]
	return slices.Concat(comments, l.at(depth))
}

func commentsOf(extra hujson.Extra) hujson.Extra { return bytes.TrimRight(extra, " \t\r\n") }

// without deletes items, and gives the comments before each to what follows it.
func without[Item any](items []Item, end *hujson.Extra, before func(*Item) *hujson.Extra, isGone func(Item) bool) (kept []Item) {
	var comments hujson.Extra
	handTo := func(next *hujson.Extra) {
		if len(comments) > 0 && !bytes.HasPrefix(bytes.TrimLeft(*next, "\r"), []byte("\n")) {
			comments = append(comments, '\n') // which ends one that runs to the end of its line
		}
		if len(comments) > 0 {
			*next, comments = slices.Concat(comments, *next), nil
		}
	}
	for _, item := range items {
		if handTo(before(&item)); isGone(item) {
			comments = slices.Clone(commentsOf(*before(&item)))
		} else {
			kept = append(kept, item)
		}
	}
	handTo(end)
	return kept
}

func withoutMembers(object *hujson.Object, isGone func(hujson.ObjectMember) bool) {
	object.Members = without(object.Members, &object.AfterExtra, func(m *hujson.ObjectMember) *hujson.Extra { return &m.Name.BeforeExtra }, isGone)
}

// member returns the value of an object's key, at some depth. If there is none, it adds the given one.
func (l layout) member(object *hujson.Object, depth int, key string, fresh hujson.ValueTrimmed) hujson.ValueTrimmed {
	for _, m := range slices.Backward(object.Members) {
		if m.Name.Value.(hujson.Literal).String() == key {
			return m.Value.Value
		}
	}
	if len(object.Members) == 0 && len(object.AfterExtra) == 0 {
		object.AfterExtra = l.at(depth - 1)
	}
	object.Members = append(object.Members, hujson.ObjectMember{
		Name:  hujson.Value{BeforeExtra: l.after(&object.AfterExtra, depth), Value: hujson.String(key)},
		Value: hujson.Value{BeforeExtra: hujson.Extra(" "), Value: fresh},
	})
	return fresh
}

func addHooks(settings *hujson.Object, a agent.Agent, command string, l layout) error {
	if a.IsVersioned {
		l.member(settings, 1, "version", hujson.Int(1))
	}
	events, isObject := l.member(settings, 1, "hooks", &hujson.Object{}).(*hujson.Object)
	if !isObject {
		return errors.New(`its "hooks" is not an object`)
	}
	for _, hook := range a.Hooks {
		run := command
		if hook.Decides && runtime.GOOS != "windows" {
			run += " || exit 2" // which blocks if holdgate is gone, or dies
		}
		entry, err := hujson.Parse([]byte(hook.For(run)))
		list, isList := l.member(events, 2, hook.Event, &hujson.Array{}).(*hujson.Array)
		if err != nil || !isList {
			return cmp.Or(err, fmt.Errorf("its %q is not a list", hook.Event))
		}
		if len(list.Elements) == 0 && len(list.AfterExtra) == 0 {
			list.AfterExtra = l.at(2)
		}
		entry.BeforeExtra = l.after(&list.AfterExtra, 3)
		list.Elements = append(list.Elements, entry)
	}
	return nil
}

// removeHooks takes out what runs holdgate for an agent, and then what that leaves empty. It reports whether there was any.
func removeHooks(settings *hujson.Object, a agent.Agent) (hadOurs bool) {
	ours := regexp.MustCompile(`^([^;&|]*holdgate[^;&|]*|` + regexp.QuoteMeta(githook.Program()) + `) hook (agent )?` + a.Name + `( --[^;&|]*?)?( \|\| exit 2)?$`)
	// strip reports whether nothing is left of a value.
	var strip func(value hujson.ValueTrimmed) bool
	strip = func(value hujson.ValueTrimmed) bool {
		switch v := value.(type) {
		case *hujson.Array:
			had := len(v.Elements)
			v.Elements = without(v.Elements, &v.AfterExtra, func(e *hujson.Value) *hujson.Extra { return &e.BeforeExtra }, func(e hujson.Value) bool { return strip(e.Value) })
			return had > 0 && len(v.Elements) == 0 && len(bytes.TrimSpace(v.AfterExtra)) == 0
		case *hujson.Object:
			return slices.ContainsFunc(v.Members, func(m hujson.ObjectMember) bool {
				switch command, isLiteral := m.Value.Value.(hujson.Literal); m.Name.Value.(hujson.Literal).String() {
				case "command":
					isOurs := isLiteral && ours.MatchString(command.String())
					hadOurs = hadOurs || isOurs
					return isOurs
				case "hooks":
					return strip(m.Value.Value)
				}
				return false
			})
		}
		return false
	}
	withoutMembers(settings, func(m hujson.ObjectMember) bool {
		events, isObject := m.Value.Value.(*hujson.Object)
		if !isObject || m.Name.Value.(hujson.Literal).String() != "hooks" {
			return false
		}
		withoutMembers(events, func(event hujson.ObjectMember) bool { return strip(event.Value.Value) })
		return hadOurs && len(events.Members) == 0 && len(bytes.TrimSpace(events.AfterExtra)) == 0
	})
	return hadOurs
}

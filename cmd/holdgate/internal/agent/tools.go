package agent

import (
	"cmp"
	"encoding/json"
	"errors"
	"strings"
)

// A Write is what a tool is about to do to one file.
type Write struct {
	Path string
	// From is set if the file is first moved there.
	From      string
	IsRemoval bool
	// Result returns the new content, given the old. It reports false if only the tool can tell, as when it looks for a text that is nearly the same.
	Result func(old string) (string, bool)
	// Removed and Added are the texts that the tool was given.
	Removed, Added string
}

// A toolInput has the arguments of every agent's tools.
type toolInput struct {
	Command string `json:"command"`
	Input   string `json:"input"`
	Patch   string `json:"patch"`

	FilePath     string `json:"file_path"`
	Path         string `json:"path"`
	NotebookPath string `json:"notebook_path"`

	Content  *string `json:"content"`
	Contents *string `json:"contents"`
	FileText *string `json:"file_text"`
	Cell     string  `json:"new_source"`
	Inserted string  `json:"insert_text"`

	replacement
	Edits []replacement `json:"edits"`
}

type replacement struct {
	OldString     *string `json:"old_string"`
	OldStr        *string `json:"old_str"`
	NewString     string  `json:"new_string"`
	NewStr        string  `json:"new_str"`
	ReplaceAll    bool    `json:"replace_all"`
	AllowMultiple bool    `json:"allow_multiple"`
	Expected      int     `json:"expected_replacements"`
}

type toolKind int

const (
	runs  toolKind = iota + 1
	feeds          // a shell that is running, and may send it nothing
	writes
	removes
	patches
)

// tools is by name, in lower case. Any other tool is left alone.
var tools = map[string]toolKind{
	"bash": runs, "powershell": runs, "shell": runs, "run_shell_command": runs,
	"monitor": feeds, "write_bash": feeds, "write_powershell": feeds,
	"write": writes, "edit": writes, "multiedit": writes, "notebookedit": writes, "strreplace": writes,
	"write_file": writes, "replace": writes, "create": writes, "str_replace_editor": writes,
	"delete":      removes,
	"apply_patch": patches, "applypatch": patches,
}

func (e *Event) readTool(name string, arguments json.RawMessage) (err error) {
	kind := tools[strings.ToLower(name)]
	if name == "" {
		return errors.New("it has no name")
	} else if kind == 0 {
		return nil
	}
	// Copilot sends its arguments as a string, which is JSON or a patch.
	var in toolInput
	if json.Unmarshal(arguments, &in.Patch) == nil {
		arguments = json.RawMessage(in.Patch)
	}
	if kind != patches || json.Valid(arguments) {
		if in = (toolInput{}); json.Unmarshal(arguments, &in) != nil {
			return errors.New("its arguments are missing, or not of the known form")
		}
	}
	file := cmp.Or(in.FilePath, in.Path, in.NotebookPath)
	switch {
	case kind == runs && in.Command+in.Input == "":
		err = errors.New("it has no command")
	case kind == runs, kind == feeds:
		e.Command = cmp.Or(in.Command, in.Input)
		e.Writes = e.patchIn(e.Command)
	case kind == patches:
		e.Writes, err = e.readPatch(cmp.Or(in.Patch, in.Command, in.Input))
	case in.Command == "view":
	case file == "" || strings.ContainsRune(file, 0):
		err = errors.New("it names no file")
	case kind == removes:
		e.Writes = []Write{{Path: e.resolve(file), IsRemoval: true}}
	default:
		e.Writes = []Write{in.write(e.resolve(file))}
	}
	return err
}

func (in toolInput) write(path string) Write {
	if content := cmp.Or(in.Content, in.Contents, in.FileText); content != nil {
		return whole(path, *content)
	}
	w := Write{Path: path, Added: in.Cell + in.Inserted}
	if len(in.Edits) == 0 {
		in.Edits = []replacement{in.replacement}
	}
	for _, r := range in.Edits {
		w.Removed, w.Added = w.Removed+*cmp.Or(r.OldString, r.OldStr, new(""))+"\n", w.Added+r.NewString+r.NewStr+"\n"
	}
	w.Result = byLF(func(text string) (string, bool) {
		for _, r := range in.Edits {
			var isKnown bool
			if text, isKnown = r.apply(text); !isKnown {
				return "", false
			}
		}
		return text, true
	})
	return w
}

func whole(path, content string) Write {
	return Write{Path: path, Added: content, Result: func(string) (string, bool) { return content, true }}
}

func (r replacement) apply(text string) (string, bool) {
	old := cmp.Or(r.OldString, r.OldStr)
	if old == nil {
		return "", false
	}
	from, to := toLF(*old), toLF(r.NewString+r.NewStr)
	if from == "" {
		return to, text == "" // which makes a new file
	}
	found := strings.Count(text, from)
	return strings.ReplaceAll(text, from, to), found == 1 || found > 1 && (r.ReplaceAll || r.AllowMultiple || r.Expected == found)
}

func toLF(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }

// byLF lets an edit see line feeds alone, and keeps a file's CRLF, as the agents do.
func byLF(edit func(string) (string, bool)) func(string) (string, bool) {
	return func(old string) (string, bool) {
		text, isKnown := edit(toLF(old))
		if strings.Contains(old, "\r\n") {
			text = strings.ReplaceAll(text, "\n", "\r\n")
		}
		return text, isKnown
	}
}

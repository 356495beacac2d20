package patch

import (
	"fmt"
	"strings"
)

// describe spells out all that an edit says of a file's new content. The text enters finding ids,
// so it never changes, whatever becomes of the types whose names it has.
func (e *edit) describe() string {
	binary := "(*patch.binaryData)(nil)"
	if e.binary != nil {
		data := spellList("uint8", e.binary.data, func(b byte) string { return fmt.Sprintf("%#x", b) })
		binary = fmt.Sprintf("&patch.binaryData{delta:%t, data:%s}", e.binary.delta, data)
	}
	return fmt.Sprintf("%q %s %s", e.newID, spellList("patch.hunk", e.hunks, spellHunk), binary)
}

func spellHunk(h hunk) string {
	lines := spellList("patch.hunkLine", h.lines, func(line hunkLine) string {
		return fmt.Sprintf("patch.hunkLine{op:%#x, text:%q}", line.op, line.text)
	})
	return fmt.Sprintf("patch.hunk{oldStart:%d, oldCount:%d, newStart:%d, newCount:%d, lines:%s}", h.oldStart, h.oldCount, h.newStart, h.newCount, lines)
}

func spellList[T hunk | hunkLine | byte](element string, list []T, spell func(T) string) string {
	if list == nil {
		return "[]" + element + "(nil)"
	}
	spelled := make([]string, len(list))
	for i, item := range list {
		spelled[i] = spell(item)
	}
	return "[]" + element + "{" + strings.Join(spelled, ", ") + "}"
}

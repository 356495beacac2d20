package patch

import "testing"

func TestReleasedDescriptionsStand(t *testing.T) {
	t.Parallel()
	lines := []hunkLine{{'-', "a\n"}, {'+', "\"é\xff"}}
	for want, e := range map[string]edit{
		`"" []patch.hunk(nil) (*patch.binaryData)(nil)`: {},
		`"1f" []patch.hunk{patch.hunk{oldStart:10, oldCount:2, newStart:3, newCount:4, lines:[]patch.hunkLine{patch.hunkLine{op:0x2d, text:"a\n"}, ` +
			`patch.hunkLine{op:0x2b, text:"\"é\xff"}}}, patch.hunk{oldStart:0, oldCount:0, newStart:0, newCount:0, lines:[]patch.hunkLine(nil)}} (*patch.binaryData)(nil)`: {
			newID: "1f", hunks: []hunk{{oldStart: 10, oldCount: 2, newStart: 3, newCount: 4, lines: lines}, {}},
		},
		`"" []patch.hunk(nil) &patch.binaryData{delta:true, data:[]uint8{0x0, 0xff}}`: {binary: &binaryData{delta: true, data: []byte{0, 255}}},
		`"" []patch.hunk(nil) &patch.binaryData{delta:false, data:[]uint8{}}`:         {binary: &binaryData{data: []byte{}}},
	} {
		if got := e.describe(); got != want {
			t.Errorf("describe() = %s, want %s", got, want)
		}
	}
}

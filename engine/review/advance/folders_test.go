package advance

import (
	"bytes"
	"strings"
	"testing"

	"multichat/gitops"
)

func TestAFolderIsRespelledOnlyIfNothingKeepsItsOldName(t *testing.T) {
	file := gitops.Version{Mode: "100644", Object: "1"}
	for _, c := range []struct{ index, removed, added, want string }{
		{"src/ui/a src/b", "src/ui/a src/b", "Src/UI/a Src/b", "Src Src/UI"},
		{"src/ui/a src/b", "src/ui/a", "src/UI/a", "src/UI"},
		{"src/a src/b", "src/a", "Src/a", ""},
		{"src/a", "src/a", "lib/a", ""},
	} {
		var index []gitops.IndexEntry
		changes := map[string]gitops.Change{}
		for name := range strings.FieldsSeq(c.index) {
			index = append(index, gitops.IndexEntry{Path: name})
		}
		for name := range strings.FieldsSeq(c.removed) {
			changes[name] = gitops.Change{Old: file}
		}
		for name := range strings.FieldsSeq(c.added) {
			changes[name] = gitops.Change{New: file}
		}
		if got := string(bytes.Join(respelled(index, changes), []byte(" "))); got != c.want {
			t.Errorf("%+v gives %q", c, got)
		}
	}
}

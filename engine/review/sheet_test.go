package review

import (
	"fmt"
	"strings"
	"testing"
)

func TestASheetHasEachFilesPathAndLineNumbers(t *testing.T) {
	const patch = "diff --git a/a b/c b/a b/c\nindex 1..2 100644\n--- a/a b/c\t\n+++ b/a b/c\t\n@@ -7,2 +9 @@ func\n--- gone\n same\n\\ No newline at end of file\n" +
		"diff --git \"a/tab\\there\" \"b/tab\\there\"\nnew file mode 100644\nBinary files /dev/null and \"b/tab\\there\" differ\n" +
		"diff --git a/old \"b/a \\\"new\\\" name\"\nsimilarity index 100%\nrename from old\nrename to \"a \\\"new\\\" name\"\n"
	var s Sheet
	for i := range len(patch) { // a pipe may cut it anywhere
		_, _ = s.Write([]byte{patch[i]})
	}
	var got []string
	for _, line := range s.Lines {
		got = append(got, fmt.Sprintf("%d %d %s", line.File, line.Number, line.Text))
	}
	for _, f := range s.Files {
		got = append(got, fmt.Sprintf("%s|%s|%t|-%d", f.Path, f.Fate, f.Binary, f.Removed))
	}
	want := []string{
		"0 0 a b/c", "0 0 @@ -7,2 +9 @@ func", "0 7 -- gone", "0 9 same", `0 0 \ No newline at end of file`,
		"1 0 tab\there", `1 0 Binary files /dev/null and "b/tab\there" differ`, `2 0 a "new" name`, "2 0 rename from old",
		"a b/c||false|-1", "tab\there|new|true|-0", `a "new" name|renamed|false|-0`,
	}
	if got, want := strings.Join(got, "\n"), strings.Join(want, "\n"); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

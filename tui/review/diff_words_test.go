package review

import (
	"slices"
	"strings"
	"testing"

	"multichat/engine/review"
)

func TestChangedWordsAreFoundInTheLinesThatBelongTogether(t *testing.T) {
	for _, marked := range []string{
		"-total := «price» * «2»\n+total := «cost» * «3»",
		"-call(a, b)\n+// something else entirely\n+call(a, b«, c d»)",
		"-nothing alike\n+quite another line",
		"-保存«旧»文件\n+保存«新»文件",
		"-last «old» line\n\\ No newline at end of file\n+last «new» line",
		"-«\t»indented\n+«    »indented\n same\n+indented too",
	} {
		v, sheet := sheetView{Sheet: &review.Sheet{}}, &review.Sheet{}
		_, _ = sheet.Write([]byte("diff --git a/x b/x\n@@ -1 +1 @@\n" + strings.NewReplacer("«", "", "»", "").Replace(marked) + "\n"))
		v.set(sheet, nil)
		for i, want := range slices.Backward(strings.Split(marked, "\n")) {
			got := sheet.Lines[i+2].Text
			for _, s := range slices.Backward(v.changedWords(i + 2)) {
				got = got[:s.from] + "«" + got[s.from:s.to] + "»" + got[s.to:]
			}
			if got != want && got != want[1:] {
				t.Errorf("got %q, want %q", got, want)
			}
		}
	}
}

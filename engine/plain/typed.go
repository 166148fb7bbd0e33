package plain

import (
	"runtime"
	"strings"
)

// Typed is a command for the user to paste into their shell. Its double quotes suit every
// shell. A word that those would not protect is quoted for PowerShell on Windows, and for sh elsewhere.
func Typed(words ...string) string {
	const bare = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_./:"
	quoted := make([]string, len(words))
	for i, word := range words {
		switch {
		case word != "" && strings.Trim(word, bare) == "":
			quoted[i] = word
		case !strings.ContainsAny(word, "$`\"!“”„") && (!strings.Contains(word, `\`) || runtime.GOOS == "windows" && !strings.HasSuffix(word, `\`)):
			quoted[i] = `"` + word + `"`
		case runtime.GOOS == "windows":
			quoted[i] = QuotePowerShell(word)
		default:
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}

// QuotePowerShell also doubles the typographic quotes, which PowerShell takes for the plain one.
func QuotePowerShell(word string) string {
	return "'" + strings.NewReplacer("'", "''", "‘", "‘‘", "’", "’’", "‚", "‚‚", "‛", "‛‛").Replace(word) + "'"
}

package plain

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

const masked = "***"

// secretPatterns each have the secret as the last group that matched. They are
// compiled on first use, since every command would pay for them at its start.
var secretPatterns = sync.OnceValue(func() (patterns []*regexp.Regexp) {
	const (
		last   = `(?:pass|passwd|passphrase|pwd|pw|token|key|credentials?|auth|authorization|cookie|signature|sig)`
		name   = `(?:[\w.-]*(?:password|secret|token_|_key_)[\w.-]*|[\w.-]*` + last + `\d*)`
		quoted = `"(?:\\.|[^"\\])*"?|'[^']*'?`
		// A word's last semicolon is the shell's, and a closing quote is not the word's.
		value  = `((?:` + quoted + `)+|(?:\\.|[^\s"'])*[^\s"';])`
		apart  = `[ \t]+((?:` + quoted + `)+|[^\s"'&|;<>=-](?:(?:\\.|[^\s"'])*[^\s"';])?)`
		scheme = `(?:(?:bearer|basic|token|digest)[ \t]+)?`
		within = `\b[^;&|\n]*?[ \t]`
	)
	for _, pattern := range []string{
		`(?i)[?&](?:` + name + `|code)=([^\s&#"']+)`,
		`://[^\s/:@]*:([^\s/]+)@`,
		`(?i)https?://([^\s/:@]+)@`,
		`(?i)(?:^|[^\w.?&-]|&&)` + name + `(?:[ \t]*=[ \t]*|["'][ \t]*[:=][ \t]*|:[ \t]+)` + scheme + value,
		`(?i)"` + name + `[=:]([^"]+)|'` + name + `[=:]([^']+)`,
		`(?i)[ \t][/-]` + name + `:` + value,
		`(?i)[ \t]-` + name + apart,
		`(?i)[ \t]\w+_(?:` + last + `|password|secret)` + apart,
		`(?i)\bbearer[ \t]+([\w.~+/=-]{8,})`,
		`[ \t](?:-u|--user)[ \t=]["']?[^\s:"']+:([^\s"']+)`,
		`\b(?:mysql\w*|mariadb|7z)` + within + `-p` + value,
		`\b(?:sshpass|login|mongo\w*)` + within + `-p` + apart,
		`\bredis-cli` + within + `-a` + apart,
		`\b((?:sk|pk|rk)[-_][\w-]{16,}|(?:gh[pousr]|github_pat|hf|npm)_\w{20,}|(?:glpat|xox[a-z])-[\w-]{10,}|(?:AKIA|AIza)[\w-]{16,}|eyJ[\w-]{8,}\.[\w.-]+)`,
	} {
		patterns = append(patterns, regexp.MustCompile(pattern))
	}
	return patterns
})

// Mask hides what looks like a password, key or token in a command line or a URL.
// It goes by names and shapes, so it is for listings, and no guarantee.
func Mask(s string) string {
	if !mayHoldSecret(s) {
		return s
	}
	hidden := make([]bool, len(s))
	for _, pattern := range secretPatterns() {
		for _, groups := range pattern.FindAllStringSubmatchIndex(s, -1) {
			for groups[len(groups)-1] < 0 {
				groups = groups[:len(groups)-2]
			}
			for i := groups[len(groups)-2]; i < groups[len(groups)-1]; i++ {
				hidden[i] = true
			}
		}
	}
	var shown strings.Builder
	for i := range len(s) {
		if !hidden[i] {
			shown.WriteByte(s[i])
		} else if i == 0 || !hidden[i-1] {
			shown.WriteString(masked)
		}
	}
	return shown.String()
}

// MaskWords is Mask for a program's arguments, of which one may name the next.
func MaskWords(words []string) []string {
	shown := slices.Clone(words)
	for i, word := range words {
		if shown[i] = Mask(word); i > 0 && !strings.HasPrefix(word, "-") && strings.HasSuffix(Mask(" "+words[i-1]+" x"), " "+masked) {
			shown[i] = masked
		}
	}
	return shown
}

// mayHoldSecret spares most commands the patterns.
func mayHoldSecret(s string) bool {
	lower := strings.ToLower(s)
	return strings.ContainsAny(s, "=:_-") || slices.ContainsFunc([]string{"bearer", "akia", "aiza", "eyj"}, func(sign string) bool { return strings.Contains(lower, sign) })
}

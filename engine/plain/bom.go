package plain

import (
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// WithoutBOM reads what PowerShell has saved.
func WithoutBOM(data []byte) []byte {
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return text
}

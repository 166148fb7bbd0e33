package commander

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"
)

const (
	loose = `{"zeta": 12345678901234567890, "allowedDirectories": [], "blockedCommands": [],
"usage": {"a.b": "<é>"}, "TelemetryEnabled": true}`
	strict = `{"zeta": 12345678901234567890, "allowedDirectories": ["C:\\work"], "blockedCommands": [],
"usage": {"a.b": "<é>"}, "TelemetryEnabled": true, "telemetryEnabled": false}
`
)

func TestTighten(t *testing.T) {
	crlf := strings.NewReplacer("\n", "\r\n").Replace
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(loose)
	for name, c := range map[string]struct{ saved, want string }{
		"plain":              {loose, strict},
		"BOM":                {"\ufeff" + loose, strict},
		"UTF-16":             {wide, strict},
		"CRLF":               {crlf(loose), crlf(strict)},
		"strict":             {strict, ""},
		"strict, respelled":  {strings.ReplaceAll(strict, "work", `\u0077ork`), ""},
		"strict, with a BOM": {"\ufeff" + strict, strict},
	} {
		if got, err := tighten([]byte(c.saved), []string{`C:\work`}); err != nil || string(got) != c.want {
			t.Errorf("%s gives %q, %v; want %q", name, got, err, c.want)
		}
	}
}

func TestTightenLeavesNoFileWithoutABlocklistOrALimit(t *testing.T) {
	for _, saved := range []string{"", " \r\n", "{}", `{"blockedCommands": null}`, `{"allowedDirectories": ["/w"], "allowedDirectories": []}`} {
		text, err := tighten([]byte(saved), []string{"/w"})
		var got struct{ BlockedCommands, AllowedDirectories []string }
		if err != nil || json.Unmarshal(text, &got) != nil || !slices.Contains(got.BlockedCommands, "sudo") || !slices.Equal(got.AllowedDirectories, []string{"/w"}) {
			t.Errorf("%q gives %s, %v", saved, text, err)
		}
	}
	if _, err := home(t.TempDir()).harden(t.Context(), nil); err == nil {
		t.Error("an empty list of folders was accepted")
	}
}

func TestTightenRefusesADamagedFile(t *testing.T) {
	for _, saved := range []string{"{", "null", "[]", `{"a": 1,}`, "{} {}", "\x00\x00"} {
		if text, err := tighten([]byte(saved), []string{"/w"}); err == nil {
			t.Errorf("%q gives %s", saved, text)
		}
	}
}

func TestAStaleLockIsTakenOver(t *testing.T) {
	h := home(t.TempDir())
	lock, old := h.configFile()+".lock", time.Now().Add(-time.Minute)
	if err := os.MkdirAll(lock, 0o700); err != nil || os.Chtimes(lock, old, old) != nil {
		t.Fatal("cannot make the lock", err)
	}
	if changed, err := h.harden(t.Context(), []string{"/w"}); !changed || err != nil {
		t.Errorf("got %v, %v", changed, err)
	}
	if _, err := os.Stat(lock); err == nil {
		t.Error("the lock was left behind")
	}
}

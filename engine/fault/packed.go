package fault

import "strings"

// Packed is a fault on its way from one process to another.
type Packed struct {
	Kind    Kind   `json:"kind"`
	Code    Code   `json:"code"`
	Cause   string `json:"cause"`
	Hint    string `json:"hint"`
	Refusal bool   `json:"refusal,omitempty"`
}

// Pack is nil for no error.
func Pack(err error) *Packed {
	if err == nil {
		return nil
	}
	f := From(err)
	return &Packed{f.Kind, f.Code, f.Error(), f.Hint, f.Refusal}
}

// Err is the fault again, or nil for none. The sender may be another account, so
// it can neither pass a fault off as a success nor put just anything in its code.
func (p *Packed) Err() error {
	if p == nil {
		return nil
	}
	cut := func(text string, limit int) string { return text[:min(len(text), limit)] }
	code := p.Code
	if code == "" || len(code) > 40 || strings.Trim(string(code), "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") != "" {
		code = "FAILED"
	}
	f := Failed(code, "%s", cut(p.Cause, 8000)).Next("%s", cut(p.Hint, 1000))
	f.Kind, f.Refusal = min(max(p.Kind, KindFailed), KindBusy), p.Refusal
	return f
}

package ops

import (
	"fmt"
	"strings"

	"multichat/engine/fault"
)

// A Failure is why an operation on several sessions failed for one of them. It is zero if it did not.
type Failure struct {
	Code  fault.Code `json:"code,omitempty"`
	Error string     `json:"error,omitempty"`
	Hint  string     `json:"hint,omitempty"`

	kind fault.Kind
}

// FailureOf takes nil too.
func FailureOf(err error) Failure {
	if err == nil {
		return Failure{}
	}
	f := fault.From(err)
	return Failure{f.Code, f.Error(), f.Hint, f.Kind}
}

// Words is the failure as an error is printed.
func (f Failure) Words() string {
	return strings.TrimSpace(fmt.Sprintf("%s: %s\n%s", f.Code, f.Error, f.Hint))
}

// ExitStatus is what a command would exit with for this one alone.
func (f Failure) ExitStatus() int { return int(f.kind) }

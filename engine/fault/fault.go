// Package fault is the one shape of an error that reaches a user: a stable
// code, a cause, and a hint at the next step.
package fault

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Code names a fault for scripts. A released code never changes its meaning.
type Code string

// Kind says who can mend a fault. Its value is the process's exit code.
type Kind int

const (
	KindFailed  Kind = 1
	KindInvalid Kind = 2
	KindBusy    Kind = 3
)

// Error is a fault.
type Error struct {
	Kind Kind
	Code Code
	Hint string
	// Refusal marks a failure that only says no, because of how things stand. Nothing broke.
	Refusal bool
	cause   error
}

func (e *Error) Error() string { return e.cause.Error() }
func (e *Error) Unwrap() error { return e.cause }

// Failed is work that went wrong.
func Failed(code Code, format string, args ...any) *Error {
	return &Error{Kind: KindFailed, Code: code, cause: fmt.Errorf(format, args...)}
}

// Refused is Failed for work that the state of things does not allow, such as merging a conflict.
func Refused(code Code, format string, args ...any) *Error {
	return &Error{Kind: KindFailed, Code: code, Refusal: true, cause: fmt.Errorf(format, args...)}
}

// Invalid is input that cannot be used as given.
func Invalid(code Code, format string, args ...any) *Error {
	return &Error{Kind: KindInvalid, Code: code, cause: fmt.Errorf(format, args...)}
}

// Busy is a request that may succeed once someone else has finished.
func Busy(code Code, format string, args ...any) *Error {
	return &Error{Kind: KindBusy, Code: code, cause: fmt.Errorf(format, args...)}
}

// Next sets the hint.
func (e *Error) Next(format string, args ...any) *Error {
	e.Hint = fmt.Sprintf(format, args...)
	return e
}

// From gives any error the shape of a fault, keeping the text that was wrapped
// around it on the way up.
func From(err error) *Error {
	if f, ok := errors.AsType[*Error](err); ok {
		return &Error{Kind: f.Kind, Code: f.Code, Hint: f.Hint, Refusal: f.Refusal, cause: err}
	}
	if isDiskFull(err) {
		return &Error{Kind: KindFailed, Code: "DISK_FULL", Hint: "Make room, then try again. multichat trash empty works on a full disk.", cause: err}
	}
	return &Error{Kind: KindFailed, Code: "FAILED", Hint: "Mend the cause above, then try again.", cause: err}
}

// isDiskFull goes by the words, since they are all that Git passes on.
func isDiskFull(err error) bool {
	text := strings.ToLower(err.Error())
	return slices.ContainsFunc([]string{"no space left on device", "quota exceeded", "not enough space on the disk", "out of diskspace"},
		func(words string) bool { return strings.Contains(text, words) })
}

// Is reports whether err is a fault with this code.
func Is(err error, code Code) bool {
	f, ok := errors.AsType[*Error](err)
	return ok && f.Code == code
}

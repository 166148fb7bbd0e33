package api

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strings"

	"multichat/engine/fault"
)

// A problem is a fault on the wire.
type problem struct {
	Code    fault.Code `json:"code" jsonschema:"The same code as on the command line."`
	Message string     `json:"message"`
	Hint    string     `json:"hint"`
}

// A refusal is the body of every error.
type refusal struct {
	Error problem `json:"error"`
}

func faultOf(err error) *fault.Error {
	if errors.Is(err, context.Canceled) {
		return fault.Failed("INTERRUPTED", "the request was cancelled, or the server is stopping").
			Next("Queued prompts and running commands go on. Look at their state before you try again.")
	}
	return fault.From(err)
}

func problemOf(err error) problem {
	f := faultOf(err)
	return problem{f.Code, f.Error(), f.Hint}
}

func httpStatus(f *fault.Error) int {
	switch f.Code {
	case "UNAUTHORIZED":
		return http.StatusUnauthorized
	case "HOST_REFUSED", "ORIGIN_REFUSED", "TOOLS_OFF":
		return http.StatusForbidden
	case "METHOD_NOT_ALLOWED":
		return http.StatusMethodNotAllowed
	case "NAME_TAKEN", "ROOM_ARCHIVED", "SESSION_FINISHED", "SESSION_NOT_DRIVEN", "STOPPED":
		return http.StatusConflict
	case "BODY_TOO_LARGE":
		return http.StatusRequestEntityTooLarge
	case "CONFIG_INVALID":
		return http.StatusInternalServerError
	case "INTERRUPTED":
		return http.StatusServiceUnavailable
	case "MODEL_TIMEOUT":
		return http.StatusGatewayTimeout
	}
	switch code := string(f.Code); {
	case f.Kind == fault.KindBusy || f.Refusal:
		return http.StatusConflict
	case f.Kind == fault.KindInvalid && strings.HasSuffix(code, "_NOT_FOUND"), code == "JOB_UNKNOWN":
		return http.StatusNotFound
	case f.Kind == fault.KindInvalid:
		return http.StatusBadRequest
	case strings.HasPrefix(code, "BACKEND_"):
		return http.StatusBadGateway
	}
	return http.StatusInternalServerError
}

// encode leaves < and & as they are, for the models that read it.
func encode(value any, indent string) []byte {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	if err := encoder.Encode(value); err != nil {
		return encode(refusal{problemOf(err)}, indent)
	}
	return bytes.TrimSpace(text.Bytes())
}

// respond sends value, unless there is an error to send.
func respond(w http.ResponseWriter, value any, err error) {
	w.Header().Set("Content-Type", "application/json; charset=utf-8")
	if err != nil {
		status := httpStatus(faultOf(err))
		if status == http.StatusUnauthorized {
			w.Header().Set("WWW-Authenticate", `Bearer realm="multichat"`)
		}
		w.WriteHeader(status)
		value = refusal{problemOf(err)}
	}
	_, _ = w.Write(append(encode(value, ""), '\n'))
}

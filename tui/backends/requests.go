package backends

import (
	"cmp"
	"slices"
	"strings"

	"multichat/engine/config"
	"multichat/engine/fault"
	"multichat/tui/kit"
)

// requestFields are the part of the form for what goes with each request.
type requestFields struct {
	was                     config.Backend
	params, headers, models *kit.Field
}

func newRequestFields(backend config.Backend) requestFields {
	var headers []string
	for _, name := range backend.Headers.Names() {
		headers = append(headers, name+": "+config.HiddenValue)
	}
	return requestFields{
		backend,
		kit.Filled(strings.Join(backend.Masked().Params.Pairs(), "\n"), kit.Field{Label: "Params", Rows: 2, Help: "KEY=VALUE, one to a line, such as temperature=0.2"}),
		kit.Filled(strings.Join(headers, "\n"), kit.Field{Label: "Headers", Rows: 2, Help: "Name: value, one to a line. $NAME is a variable; *** is kept"}),
		kit.Filled(strings.Join(backend.Models, ", "), kit.Field{Label: "Models", Empty: "those that it lists", Help: "Names with commas, in place of its own list"}),
	}
}

// read keeps the value behind each line that is as it was shown.
func (f requestFields) read(into *config.Backend) (err error) {
	into.Params, into.Headers, into.Models = nil, nil, nil
	for _, line := range lines(f.params) {
		err = cmp.Or(err, into.Params.Set(line))
	}
	for key, shown := range f.was.Masked().Params {
		if typed, isText := into.Params[key].(string); isText && typed == shown {
			into.Params[key] = f.was.Params[key]
		}
	}
	for _, line := range lines(f.headers) {
		err = cmp.Or(err, into.Headers.Set(line))
	}
	for name, value := range f.was.Headers {
		if into.Headers[name] == config.HiddenValue {
			into.Headers[name] = value
		}
	}
	for name := range strings.SplitSeq(f.models.String(), ",") {
		if name = strings.TrimSpace(name); name != "" {
			into.Models = append(into.Models, name)
		}
	}
	if err != nil {
		return fault.Invalid("BACKEND_INVALID", "%w", err).Next("Mend that line.")
	}
	return nil
}

func lines(field *kit.Field) []string {
	return slices.DeleteFunc(strings.Split(field.String(), "\n"), func(line string) bool { return strings.TrimSpace(line) == "" })
}

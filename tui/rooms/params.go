package rooms

import (
	"encoding/json"
	"strings"

	"multichat/engine/config"
	"multichat/tui/kit"
)

func paramsField(params config.Params) *kit.Field {
	pairs := params.Pairs()
	for i, pair := range pairs {
		// A stop word may be a line end, which a line of the field cannot hold as it is.
		if key, text, _ := strings.Cut(pair, "="); strings.ContainsAny(text, "\r\n") || text != strings.TrimSpace(text) {
			quoted, _ := json.Marshal(text)
			pairs[i] = key + "=" + string(quoted)
		}
	}
	rows := min(max(len(pairs), 1), 3)
	return kit.Filled(strings.Join(pairs, "\n"), kit.Field{Label: "Params", Rows: rows, Empty: "the backend's", Help: "KEY=VALUE on each line, such as temperature=0.2"})
}

// readParams gives those in the field, and the names of those that were taken out of it.
func readParams(r *kit.Reading, f *kit.Field, before config.Params) (params config.Params, unset []string) {
	for _, line := range linesOf(f.String()) {
		if err := params.Set(line); err != nil {
			r.Wrong(f, "KEY=VALUE on each line: "+err.Error())
		}
	}
	for key := range before {
		if _, kept := params[key]; !kept {
			unset = append(unset, key)
		}
	}
	return params, unset
}

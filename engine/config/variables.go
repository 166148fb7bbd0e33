package config

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/tailscale/hujson"

	"multichat/engine/environ"
	"multichat/engine/fault"
	"multichat/engine/jsonc"
	"multichat/engine/plain"
	"multichat/gitops"
)

// Variables are what a project's sessions get in their environment, by name.
type Variables map[string]string

// UnmarshalJSON takes what tidyVariables gives.
func (v *Variables) UnmarshalJSON(data []byte) error {
	var pairs []string
	if err := json.Unmarshal(data, &pairs); err != nil {
		return err
	}
	*v = nil
	return v.Set(pairs...)
}

// tidyVariables respells an object as a list of NAME=VALUE, since viper would lower-case its names.
// A number or a truth value is its text.
func tidyVariables(v *hujson.Value) error {
	object, ok := v.Value.(*hujson.Object)
	if !ok {
		if text, ok := v.Value.(hujson.Literal); ok && text.Kind() == '"' {
			v.Value = &hujson.Array{Elements: []hujson.Value{{Value: text}}}
		}
		return nil
	}
	list, seen := &hujson.Array{}, map[string]string{}
	for _, m := range object.Members {
		name := strings.TrimSpace(jsonc.Name(m))
		value, isText := m.Value.Value.(hujson.Literal)
		if !isText || value.Kind() == 'n' || strings.Contains(name, "=") {
			return fault.Invalid("CONFIG_INVALID", "the variable %q of a project is not a name with a text", plain.Clip(name, 80)).Next(`Write env like {"NAME": "value"}.`)
		}
		if other, twice := seen[name]; twice && other != value.String() {
			return fault.Invalid("CONFIG_INVALID", "a project has the variable %q twice, with two values", plain.Clip(name, 80)).Next("Remove one of them.")
		}
		seen[name] = value.String()
		list.Elements = append(list.Elements, hujson.Value{Value: hujson.String(name + "=" + value.String())})
	}
	v.Value = list
	return nil
}

// Set takes variables as NAME=VALUE.
func (v *Variables) Set(pairs ...string) error {
	for _, pair := range pairs {
		name, value, ok := strings.Cut(pair, "=")
		if !ok {
			return fmt.Errorf("%q is not like NAME=VALUE", plain.Clip(plain.Mask(pair), 80))
		}
		if name = strings.TrimSpace(name); *v == nil {
			*v = Variables{}
		}
		maps.DeleteFunc(*v, func(other, _ string) bool { return environ.SameName(name, other) })
		(*v)[name] = value
	}
	return nil
}

// Has reports whether a variable is among them.
func (v Variables) Has(name string) bool {
	_, has := environ.Lookup(v.Pairs())(name)
	return has
}

// Pairs is each as NAME=VALUE, in order.
func (v Variables) Pairs() (pairs []string) {
	for _, name := range slices.Sorted(maps.Keys(v)) {
		pairs = append(pairs, name+"="+v[name])
	}
	return pairs
}

func (v Variables) masked() Variables {
	shown := maps.Clone(v)
	for name, value := range v {
		if shown[name] = plain.Mask(value); value != "" && plain.Mask(name+"=x") != name+"=x" {
			shown[name] = strings.TrimPrefix(plain.Mask(name+"=x"), name+"=")
		}
	}
	return shown
}

func (v Variables) check(ports []PortName) error {
	for _, name := range slices.Sorted(maps.Keys(v)) {
		upper := strings.ToUpper(name)
		switch {
		case name == "" || strings.ContainsFunc(name, func(r rune) bool { return r == '/' || r == '~' || unicode.IsSpace(r) || unicode.IsControl(r) }):
			return fmt.Errorf("%q is not a variable's name", plain.Clip(name, 80))
		case strings.Contains(v[name], "\x00") || len(name)+len(v[name]) > maxVariable:
			return fmt.Errorf("the value of %s has a NUL, or more than %d bytes", plain.Clip(name, 80), maxVariable)
		case strings.HasPrefix(upper, "MULTICHAT_"), strings.HasPrefix(upper, "GIT_CONFIG_KEY_"), strings.HasPrefix(upper, "GIT_CONFIG_VALUE_"), upper == "GIT_CONFIG_COUNT",
			environ.SameName(name, "PORT"), slices.ContainsFunc(ports, func(port PortName) bool { return environ.SameName(name, port.Variable()) }):
			return fmt.Errorf("each session sets %s itself", name)
		case len(gitops.CleanEnv([]string{name + "="})) == 0:
			return fmt.Errorf("%s would lead Git out of the workspace", name)
		}
	}
	return nil
}

// maxVariable is what Windows takes.
const maxVariable = 32000

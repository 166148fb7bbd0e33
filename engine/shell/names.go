package shell

import (
	"context"
	"regexp"
	"strings"

	"multichat/engine/fault"
	"multichat/locks"
)

// resourcesIn reads what follows :hold or :release as a shell's user would write
// it. Taken letter for letter, "db" or $SERIAL would hold a name that nobody
// else asks for, and so protect nothing.
func (r *runner) resourcesIn(ctx context.Context, text string) ([]locks.Resource, error) {
	if err := r.restartShell(ctx); err != nil {
		return nil, err
	}
	names, err := splitNames(text, r.main.variable)
	if err != nil {
		return nil, err
	}
	resources, err := locks.ParseResources(names)
	if err != nil {
		return nil, invalidName("%w", err)
	}
	return resources, nil
}

func invalidName(format string, args ...any) error {
	return fault.Invalid("RESOURCE_INVALID", format, args...).
		Next("Name resources as in android:serial:emulator-5554, with spaces between them. Send commands on lines of their own.")
}

func splitNames(text string, variable func(string) (string, bool)) (names []string, err error) {
	word := regexp.MustCompile(`#.*|(?:"[^"]*"|'[^']*'|[^\s,])+`)
	part := regexp.MustCompile(`'[^']*'|"[^"]*"|[^'"]+|.`)
	reference := regexp.MustCompile(`(?i)\$\{(?:env:)?(\w+)\}|\$(?:env:)?(\w+)|%(\w+)%`)
	expand := func(text string) string {
		return reference.ReplaceAllStringFunc(text, func(found string) string {
			value, _ := variable(strings.Join(reference.FindStringSubmatch(found)[1:], ""))
			if value == "" {
				err = invalidName("%s is not set", found)
			}
			return value
		})
	}
	for _, w := range word.FindAllString(text, -1) {
		if w[0] == '#' {
			break
		}
		var name strings.Builder
		for _, p := range part.FindAllString(w, -1) {
			switch quoted := len(p) > 1; {
			case quoted && p[0] == '\'':
				name.WriteString(p[1 : len(p)-1])
			case strings.ContainsAny(reference.ReplaceAllString(p, ""), "$`"):
				return nil, invalidName("only a plain variable can be used in %s", brief(w))
			case quoted && p[0] == '"':
				name.WriteString(expand(p[1 : len(p)-1]))
			case strings.ContainsAny(p, `"';&|<>()`):
				return nil, invalidName("%s is not a resource's name", brief(w))
			default:
				name.WriteString(expand(p))
			}
		}
		names = append(names, name.String())
	}
	return names, err
}

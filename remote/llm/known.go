package llm

import (
	"cmp"
	"context"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/hbollon/go-edlib"

	"multichat/engine/config"
	"multichat/engine/fault"
	"multichat/engine/room"
)

// glanceWait is how long a command waits for a list of models that it can do without.
const glanceWait = 2 * time.Second

// Meant implements room.Backends. Many servers answer for names that they do not
// list, so only a name that is close to a listed one is taken for a slip.
func (b *Backends) Meant(ctx context.Context, names []room.ModelName) []room.ModelName {
	ctx, cancel := context.WithTimeout(ctx, glanceWait)
	defer cancel()
	var backends []config.Backend
	for _, backend := range b.List() {
		if listsItsNames(backend) && slices.ContainsFunc(names, func(name room.ModelName) bool {
			named, _ := name.Split()
			_, unknown := b.Find(named)
			return unknown != nil || backend.Is(named)
		}) {
			backends = append(backends, backend)
		}
	}
	answers := make(chan []Listed, len(backends))
	for _, backend := range backends {
		go func() { // it may outlast this call: a locked keychain heeds no context
			listed, _ := b.Catalogue(ctx, backend) // a server that gives no list has no say
			answers <- listed
		}()
	}
	var listed []Listed
	for range backends {
		select {
		case more := <-answers:
			listed = append(listed, more...)
		case <-ctx.Done():
		}
	}
	meant := make([]room.ModelName, len(names))
	for i, name := range names {
		named, model := name.Split()
		if backend, err := b.Find(named); err != nil {
			beside := slices.DeleteFunc(slices.Clone(listed), func(l Listed) bool { // as in local/qwen,gemma
				of, _ := l.Name.Split()
				return !slices.ContainsFunc(names, func(other room.ModelName) bool { return strings.HasPrefix(string(other), of+"/") })
			})
			meant[i] = cmp.Or(misplaced(name, beside), misplaced(name, listed))
		} else {
			meant[i] = misspelt(model, slices.DeleteFunc(slices.Clone(listed), func(l Listed) bool { of, _ := l.Name.Split(); return of != backend.Name }))
		}
	}
	return meant
}

// Confirm implements room.Backends.
func (b *Backends) Confirm(ctx context.Context, name room.ModelName) error {
	named, model := name.Split()
	backend, err := b.Find(named)
	if err != nil {
		return err
	}
	listed, err := b.Catalogue(ctx, backend)
	switch {
	case err != nil && backend.Managed():
		return nil
	case err != nil || len(listed) == 0 || !listsItsNames(backend) || slices.ContainsFunc(listed, func(l Listed) bool { return l.is(model) }):
		return err
	}
	return fault.Invalid("MODEL_NOT_FOUND", "%s lists no model %q", backend.Name, model).
		Next("See its models with: multichat backend models %s\nTo use the name as it is, write: %[1]s/=%s", backend.Name, model)
}

// is reports whether a model goes by what was typed after its backend's name.
func (l Listed) is(typed string) bool {
	_, model := l.Name.Split()
	return answersTo(model, typed) || l.Title != "" && strings.EqualFold(l.Title, typed)
}

// Azure lists the models that could be deployed, and answers for its deployments' names.
func listsItsNames(backend config.Backend) bool {
	address, err := url.Parse(backend.URL)
	return err == nil && !strings.HasSuffix(address.Hostname(), ".azure.com")
}

// edition is the end of a name that an alias leaves out or adds: a date, a revision, or "latest".
var edition = regexp.MustCompile(`[-:@](latest|\d{8}|\d{4}-\d\d-\d\d|\d{3,4})$`)

// answersTo reports whether a server that lists one name is known to take another for it.
func answersTo(listed, typed string) bool {
	variant, _, _ := strings.Cut(typed, ":") // OpenRouter's :free and :online
	bare := edition.ReplaceAllString(listed, "")
	return listed == typed || listed == variant || bare == typed || bare+"-latest" == typed || listed == "models/"+typed
}

// misspelt is the model of one backend that typed is a slip for, if any.
func misspelt(typed string, listed []Listed) room.ModelName {
	var likeliest closest
	for _, l := range listed {
		backend, model := l.Name.Split()
		if l.is(typed) {
			return ""
		}
		likeliest.consider(typed, model, l.Name)
		likeliest.consider(typed, l.Title, room.ModelName(backend+"/"+l.Title))
	}
	return likeliest.name
}

// misplaced is the model that a name with no backend, or a misspelt one, stands for.
func misplaced(typed room.ModelName, listed []Listed) room.ModelName {
	var likeliest closest
	for _, l := range listed {
		_, model := l.Name.Split()
		likeliest.consider(string(typed), model, l.Name)
		likeliest.consider(string(typed), string(l.Name), l.Name)
	}
	return likeliest.name
}

type closest struct {
	name  room.ModelName
	slips int
}

func (c *closest) consider(typed, known string, name room.ModelName) {
	if slips, near := slipsBetween(strings.ToLower(typed), strings.ToLower(known)); near && (c.name == "" || slips < c.slips || slips == c.slips && name < c.name) {
		c.name, c.slips = name, slips
	}
}

func slipsBetween(typed, known string) (slips int, near bool) {
	const shortest = 3 // any two shorter names are alike
	if min(len(typed), len(known)) < shortest {
		return 0, typed == known && known != ""
	}
	allowed := min(max(len(typed)/4, 1), 3)
	slips = allowed + 1
	for _, form := range []string{known, edition.ReplaceAllString(known, ""), known[strings.LastIndexByte(known, '/')+1:]} {
		if gap := len(form) - len(typed); max(gap, -gap) <= allowed {
			slips = min(slips, edlib.OSADamerauLevenshteinDistance(typed, form))
		}
	}
	return slips, slips <= allowed || strings.HasPrefix(known, typed)
}

package config

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"reflect"
	"strings"
	"sync"

	"github.com/spf13/viper"
	"github.com/tailscale/hujson"

	"multichat/engine/fault"
	"multichat/engine/jsonc"
	"multichat/engine/plain"
	"multichat/engine/state"
)

const maxFileSize = 1 << 20

// File is a home's config.json over the shipped defaults.
type File struct {
	home     state.Home
	defaults []byte

	mu       sync.Mutex
	text     []byte // what settings was parsed from
	settings *Settings
}

// NewFile reads nothing yet.
func NewFile(home state.Home, defaults []byte) *File {
	return &File{home: home, defaults: defaults}
}

// Path is where the user's settings are, or would be.
func (f *File) Path() string { return f.home.SettingsFile() }

// Load returns the settings as the file has them now.
func (f *File) Load() (Settings, error) {
	text, err := f.read()
	if err != nil {
		return Settings{}, err
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.settings == nil || !bytes.Equal(text, f.text) {
		settings, err := f.parse(text)
		if err != nil {
			return Settings{}, err
		}
		f.text, f.settings = text, &settings
	}
	return *f.settings, nil
}

// Current is Load for a process that is already running, which a slip in the
// editor must not disturb: it keeps the last settings that were valid.
func (f *File) Current() Settings {
	_, _ = f.Load()
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.settings == nil {
		defaults, _ := f.parse([]byte("{}"))
		return defaults
	}
	return *f.settings
}

// read returns the file as it was saved. A missing one is blank.
func (f *File) read() ([]byte, error) {
	if info, err := os.Stat(f.Path()); err == nil && info.Size() > maxFileSize {
		return nil, f.invalid("it is larger than 1 MB").Next("Check that this is really the settings file.")
	}
	data, err := state.ReadFile(f.Path())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, f.invalid("%w", err).Next("Make it a file that you can read.")
	}
	return data, nil
}

func (f *File) document(saved []byte) (*jsonc.Document, error) {
	d, err := jsonc.Parse(saved)
	if err != nil {
		return nil, f.invalid("%s", plain.Clip(err.Error(), 200)).
			Next(`Mend the file, or move it away to use the defaults. It is JSON with comments, in UTF-8, and a path's \ is written \\ or /. It was not changed.`)
	}
	return d, nil
}

func (f *File) parse(saved []byte) (Settings, error) {
	d, err := f.document(saved)
	if err != nil {
		return Settings{}, err
	}
	return f.interpret(d)
}

func (f *File) interpret(d *jsonc.Document) (Settings, error) {
	typed := d.Root.Clone()
	if err := tidy(&typed, reflect.TypeFor[Settings]()); err != nil {
		return Settings{}, f.invalid("%w", err).Next("%s", fault.From(err).Hint)
	}
	// Dots in the user's own keys must not be read as nesting.
	shipped, user := viper.New(), viper.NewWithOptions(viper.KeyDelimiter("\x00"))
	shipped.SetConfigType("json")
	user.SetConfigType("json")
	if err := shipped.ReadConfig(bytes.NewReader(f.defaults)); err != nil {
		return Settings{}, fmt.Errorf("reading the shipped defaults: %w", err)
	}
	if err := user.ReadConfig(bytes.NewReader(jsonc.Standard(typed))); err != nil {
		return Settings{}, f.invalid("%w", err).Next("Mend the file, or move it away to use the defaults. It was not changed.")
	}
	var settings Settings
	for _, k := range settings.keys() {
		user.SetDefault(k.name, shipped.Get(k.name))
		// Through JSON, since viper's own getters turn a wrong type into zero.
		value, _ := json.Marshal(user.Get(k.name))
		if err := k.assign(value); err != nil {
			return Settings{}, f.invalid("%w", err).Next("Edit the file, or run: multichat config set %s VALUE", k.name)
		}
	}
	return settings, nil
}

func (k key) assign(value []byte) error {
	err := json.Unmarshal(value, k.field)
	mismatch, isMismatch := errors.AsType[*json.UnmarshalTypeError](err)
	if err == nil {
		err = k.check()
	} else {
		err = errNotAllowed
	}
	switch {
	case isMismatch && value[0] == '[' && bytes.Contains(value, []byte("{")): // whose entries may hold secrets
		return fmt.Errorf("%s has an entry in which %s cannot be a JSON %s; it must be %s", k.name, cmp.Or(mismatch.Field, "the whole"), mismatch.Value, k.allowed)
	case errors.Is(err, errNotAllowed):
		return fmt.Errorf("%s is %s, and must be %s", k.name, plain.Clip(plain.Mask(string(value)), 80), k.allowed)
	case err != nil:
		return fmt.Errorf("%s: %w; it must be %s", k.name, err, k.allowed)
	}
	return nil
}

// Ignored says of each key of the file that is no setting, and no note, that it has no effect.
func (f *File) Ignored() (sentences []string) {
	saved, _ := f.read() // Load reports what is wrong with the file
	d, err := jsonc.Parse(saved)
	if err != nil {
		return nil
	}
	const enough = 20
	sentences = ignoredIn(d.Root, reflect.TypeFor[Settings](), "")
	return sentences[:min(len(sentences), enough)]
}

func ignoredIn(v hujson.Value, t reflect.Type, where string) (sentences []string) {
	if t.Kind() == reflect.Slice {
		t = t.Elem()
	}
	switch value := v.Value.(type) {
	case *hujson.Array:
		for _, entry := range value.Elements {
			sentences = append(sentences, ignoredIn(entry, t, where)...)
		}
	case *hujson.Object:
		if t != reflect.TypeFor[Settings]() && t != reflect.TypeFor[Project]() {
			break
		}
		known := fieldsOf(t)
		for _, m := range value.Members {
			typed := jsonc.Name(m)
			if f, ok := known.find(typed); ok {
				sentences = append(sentences, ignoredIn(m.Value, f.kind, " in "+f.name)...)
			} else if !isNote(typed) {
				sentences = append(sentences, fmt.Sprintf("%q%s is no setting, and is ignored%s", plain.Clip(typed, 80), where, cmp.Or(known.suggestion(typed), ".")))
			}
		}
	}
	return sentences
}

func (f *File) invalid(format string, args ...any) *fault.Error {
	return fault.Invalid("CONFIG_INVALID", "%s: %w", f.Path(), fmt.Errorf(format, args...))
}

// Names lists the keys.
func Names() []string {
	var names []string
	for _, k := range new(Settings).keys() {
		names = append(names, k.name)
	}
	return names
}

// Get returns the value of the named key.
func (s Settings) Get(name string) (any, error) {
	k, err := s.find(name)
	return k.field, err
}

func (s *Settings) find(name string) (key, error) {
	for _, k := range s.keys() {
		if sameKey(name, k.name) {
			return k, nil
		}
	}
	return key{}, fault.Invalid("CONFIG_KEY_UNKNOWN", "there is no setting %q%s", name, settingsFields().suggestion(name)).
		Next("The settings are: %s.", strings.Join(Names(), ", "))
}

// Home is the home that these settings belong to.
func (f *File) Home() state.Home { return f.home }

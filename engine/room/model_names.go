package room

import (
	"context"
	"slices"
	"strings"

	"multichat/engine/fault"
)

// TypedModels makes names of what a user gave. Commas part several. A name that seems
// a slip for a listed one is refused, unless it is among the trusted or is typed BACKEND/=MODEL.
// It may ask servers, so no lock should be held.
func (s *Store) TypedModels(ctx context.Context, typed []ModelName, trusted ...ModelName) (names []ModelName, err error) {
	var doubted []ModelName
	for _, one := range typed {
		for _, name := range one.parted() {
			if backend, model := name.Split(); strings.HasPrefix(model, "=") {
				name = ModelName(backend + "/" + model[1:])
			} else if name != "" && len(name) <= maxModelName && !slices.Contains(trusted, name) {
				doubted = append(doubted, name)
			}
			names = append(names, name)
		}
	}
	if len(doubted) == 0 || len(names) > MaxChats {
		return names, nil
	}
	for i, meant := range s.Backends.Meant(ctx, doubted) {
		if meant == "" {
			continue
		}
		if err := s.checkModel(doubted[i]); err != nil {
			return nil, fault.Invalid(fault.From(err).Code, "%w: did you mean %q?", err, meant).Next("%s", fault.From(err).Hint)
		}
		backend, model := doubted[i].Split()
		return nil, fault.Invalid("MODEL_NOT_FOUND", "%s lists no model %q: did you mean %q?", backend, model, meant).
			Next("See its models with: multichat backend models %s\nTo use the name as it is, write: %s/=%s", backend, backend, model)
	}
	return names, nil
}

// TypedModel is TypedModels where there is a place for only one.
func (s *Store) TypedModel(ctx context.Context, typed ModelName, trusted ...ModelName) (ModelName, error) {
	names, err := s.TypedModels(ctx, []ModelName{typed}, trusted...)
	if err != nil {
		return "", err
	}
	if len(names) > 1 {
		return "", fault.Invalid("MODEL_INVALID", "%q names %d models, and this takes one", clip(string(typed), MaxName), len(names)).Next("Give one at a time.")
	}
	return names[0], nil
}

// ConfirmedModel is TypedModel for work that must not begin without that model.
func (s *Store) ConfirmedModel(ctx context.Context, typed ModelName) (ModelName, error) {
	name, err := s.TypedModel(ctx, typed)
	if err == nil {
		err = s.checkModel(name)
	}
	if err != nil {
		return "", err
	}
	if err = s.Backends.Confirm(ctx, name); fault.Is(err, "MODEL_NOT_FOUND") && strings.Contains(string(typed), "/=") {
		err = nil
	}
	return name, err
}

// parted is at least one name. A comma stays only in a name that insists on it.
func (n ModelName) parted() (names []ModelName) {
	for part := range strings.SplitSeq(string(n), ",") {
		switch last := len(names) - 1; {
		case strings.TrimSpace(part) == "":
		case last >= 0 && strings.Contains(string(names[last]), "/=") && !strings.Contains(part, "/"):
			names[last] += ModelName("," + part)
		default:
			names = append(names, ModelName(strings.TrimSpace(part)))
		}
	}
	if names == nil {
		return []ModelName{n}
	}
	return names
}

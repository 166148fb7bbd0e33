package room

import (
	"cmp"
	"maps"
	"slices"

	"multichat/engine/config"
	"multichat/engine/fault"
	"multichat/engine/plain"
)

func (c *Chat) changeParams(change ChatChange) error {
	if len(change.Params)+len(change.UnsetParams) == 0 {
		return nil
	}
	params := config.Params{}
	maps.Copy(params, c.Params)
	for _, key := range change.UnsetParams {
		if _, has := c.Params[key]; !has {
			return fault.Invalid("PARAM_INVALID", "%q has no parameter %q", c.Name, clip(key, MaxName)).
				Next("It has: %s.", cmp.Or(plain.Join(slices.Sorted(maps.Keys(c.Params))), "none"))
		}
		delete(params, key)
	}
	maps.Copy(params, change.Params)
	if err := params.Check(); err != nil {
		return fault.Invalid("PARAM_INVALID", "%w", err).Next("Mend that and try again. Nothing was changed.")
	}
	c.Params = params
	return nil
}

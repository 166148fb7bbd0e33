package resource

import (
	"context"
	"slices"

	"multichat/engine/adb"
	"multichat/engine/classify"
	"multichat/engine/config"
	"multichat/engine/environ"
	"multichat/locks"
)

// Surroundings is what the classifier should know of a command that starts with env.
func Surroundings(settings config.Settings, env []string) classify.Context {
	lookup := environ.Lookup(env)
	serial, _ := lookup("ANDROID_SERIAL")
	return classify.Context{Serial: serial, Rules: Rules(settings), Lookup: lookup}
}

// Rules is the user's resourceRules, as the classifier takes them.
func Rules(settings config.Settings) []classify.Rule {
	rules := make([]classify.Rule, len(settings.ResourceRules))
	for i, rule := range settings.ResourceRules {
		rules[i] = classify.Rule{Name: rule.Name, Pattern: rule.Regexp}
	}
	return rules
}

// Needs is what a classified command must hold. Where it names no device and
// just one is attached, that is the one; in any doubt the default stays.
func (b *Broker) Needs(ctx context.Context, result classify.Result) ([]locks.Resource, error) {
	needs := append([]locks.Resource{}, result.Resources...)
	i := slices.Index(needs, locks.ADBDefault)
	// A line that starts an emulator means a device that is not attached yet.
	if i >= 0 && !slices.ContainsFunc(needs, locks.AVDDefault.Conflicts) {
		devices, _ := b.attached(ctx)
		isAnother := func(d Device) bool { return d.State != adb.Usable || !d.is(devices[0].Resource) }
		if len(devices) > 0 && !slices.ContainsFunc(devices, isAnother) {
			needs[i] = devices[0].Resource
		}
	}
	return b.Names(ctx, needs), context.Cause(ctx)
}

// Including adds what a wrapped program needs to the resources that were named
// for it, so that all are taken in one request.
func (b *Broker) Including(ctx context.Context, named []locks.Resource, argv, env []string) ([]locks.Resource, error) {
	needs, err := b.Needs(ctx, classify.Program(argv, Surroundings(b.sessions.Settings.Current(), env)))
	needs = append(needs, b.Names(ctx, named)...)
	slices.Sort(needs)
	return slices.Compact(needs), err
}

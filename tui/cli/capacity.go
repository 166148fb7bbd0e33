package cli

import (
	"context"
	"strconv"

	"github.com/spf13/cobra"

	"multichat/engine/config"
	"multichat/engine/fault"
	"multichat/engine/ops"
	"multichat/remote"
)

func (a *app) capacityCommand() *cobra.Command {
	return a.reports(&cobra.Command{
		Use:               "capacity [N]",
		Short:             "Show or set the number of slots, from 2 to 32",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: a.run(func(ctx context.Context, h *remote.Home, args []string) error {
			if len(args) == 1 {
				if _, err := strconv.Atoi(args[0]); err != nil {
					return fault.Invalid("CAPACITY_INVALID", "the capacity cannot be %q", args[0]).
						Next("Give a number from %d to %d.", config.MinSlots, config.MaxSlots)
				}
				if _, err := ops.SetSetting.Run(ctx, h.Home, ops.SetRequest{Key: "maxSlots", Value: args[0]}); err != nil {
					return err
				}
			}
			result := struct {
				Capacity int `json:"capacity"`
			}{h.Settings().MaxSlots}
			return a.report(result, func() { a.say("%d", result.Capacity) })
		}),
	})
}

package cli

import (
	"context"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"multichat/engine/fault"
	"multichat/engine/ops"
	"multichat/engine/proc"
	"multichat/engine/room"
	"multichat/remote"
)

// bind makes a command that fills a request in from its arguments and flags, and then acts.
// Each capital word of use that names a field is an argument, and the other fields are flags.
func bind[Request any](a *app, use, short string, act func(context.Context, Request) error) *cobra.Command {
	var request Request
	return a.bindTo(&request, use, short, func(ctx context.Context) error { return act(ctx, request) })
}

// offer is bind for a command that runs an operation, and prints its result as JSON or by print.
func offer[Request, Result any](a *app, op ops.Op[Request, Result], use, short string, print func(Result)) *cobra.Command {
	return a.reports(bind(a, use, short, func(ctx context.Context, request Request) error { return show(ctx, a, op, request, print) }))
}

func show[Request, Result any](ctx context.Context, a *app, op ops.Op[Request, Result], request Request, print func(Result)) error {
	result, err := op.Run(ctx, a.home.Home, request)
	if err != nil {
		return err
	}
	return a.report(result, func() { print(result) })
}

// slowly is show for work that takes a while, and tidies up after Ctrl-C.
func slowly[Request, Result any](ctx context.Context, a *app, doing string, op ops.Op[Request, Result], request Request, print func(Result)) error {
	ctx, cancel := proc.Stopping(ctx)
	defer cancel()
	p := a.progress(doing)
	result, err := op.Run(ctx, a.home.Home, request)
	if p.end(); err != nil {
		return err
	}
	return a.report(result, func() { print(result) })
}

// generated is the command of an operation that has a Command, with nothing written for it here.
func (a *app) generated(op *ops.Operation) *cobra.Command {
	request := reflect.New(op.Request).Interface()
	cmd := a.reports(a.bindTo(request, op.Command, op.Title(), func(ctx context.Context) error { return a.perform(ctx, op, request) }))
	cmd.Long = wrapWords(op.Summary, 79)
	return cmd
}

// perform runs any operation, prints its result in that result's own words, and exits as it says.
func (a *app) perform(ctx context.Context, op *ops.Operation, request any) error {
	ctx, cancel := proc.Stopping(ctx)
	defer cancel()
	p := a.progress("Working...")
	result, err := op.Call(ctx, a.home.Home, request)
	if p.end(); err == nil {
		err = a.report(result, func() { a.say("%s", ops.Text(result)) })
	}
	if waited, ok := result.(interface{ ExitStatus() int }); ok && err == nil {
		return passOn(waited.ExitStatus(), nil)
	}
	return err
}

func (a *app) bindTo(request any, use, short string, act func(context.Context) error) *cobra.Command {
	cmd := &cobra.Command{Use: use, Short: short}
	fields := ops.Fields(request)
	var arguments []ops.Field
	least := 0
	for word := range strings.FieldsSeq(use) {
		name := strings.ReplaceAll(strings.Trim(word, "[]."), "_", "-")
		if i := slices.IndexFunc(fields, func(f ops.Field) bool { return strings.EqualFold(f.Name, name) && name != f.Name }); i >= 0 {
			if arguments, fields = append(arguments, fields[i]), slices.Delete(fields, i, i+1); word[0] != '[' {
				least++
			}
		}
	}
	if cmd.Args = cobra.RangeArgs(least, len(arguments)); len(arguments) > 0 && arguments[len(arguments)-1].IsList() {
		cmd.Args = cobra.MinimumNArgs(least)
	} else if len(arguments) == 0 {
		cmd.Args = cobra.NoArgs
	} else if least == len(arguments) {
		cmd.Args = cobra.ExactArgs(least)
	}
	argumentAt := func(i int) ops.Field { return arguments[min(i, len(arguments)-1)] }
	cmd.ValidArgsFunction = func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		if len(arguments) == 0 || len(args) >= len(arguments) && !argumentAt(len(args)).IsList() {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		return a.completer(argumentAt(len(args)).Name)(cmd, args, typed)
	}
	for _, field := range fields {
		a.addFlag(cmd, field)
	}
	cmd.RunE = a.run(func(ctx context.Context, _ *remote.Home, args []string) error {
		for i := 0; i < len(args) && len(arguments) > 0; i++ {
			if err := argumentAt(i).Set(args[i]); err != nil {
				return fault.Invalid("USAGE", "%s cannot be %q: %w", strings.ToUpper(argumentAt(i).Name), args[i], err).Next("Run: %s --help", cmd.CommandPath())
			}
		}
		if err := a.readTexts(slices.Concat(fields, arguments)); err != nil {
			return err
		}
		return act(ctx)
	})
	return cmd
}

func (a *app) addFlag(cmd *cobra.Command, field ops.Field) {
	help := strings.ReplaceAll(strings.ReplaceAll(field.Help, "<", "`"), ">", "`")
	if sentence, ok := strings.CutSuffix(help, "."); ok && sentence != "" {
		help = strings.ToLower(sentence[:1]) + sentence[1:]
	}
	if flag := cmd.Flags().VarPF(field, field.Name, field.Short, help); field.Type() == "bool" {
		flag.NoOptDefVal, flag.DefValue = "true", "false"
	} else {
		_ = cmd.RegisterFlagCompletionFunc(field.Name, a.completer(field.Name))
	}
	if field.Required {
		_ = cmd.MarkFlagRequired(field.Name)
	}
}

// readTexts replaces each text that is "-" with standard input. It reads just past
// the limit, for the operation to refuse.
func (a *app) readTexts(fields []ops.Field) error {
	for _, field := range fields {
		if field.Stdin && field.String() == "-" {
			if err := a.claimInput(); err != nil {
				return err
			}
			data, err := io.ReadAll(io.LimitReader(transform.NewReader(a.in, unicode.BOMOverride(transform.Nop)), room.MaxPrompt+1))
			if err != nil {
				return fmt.Errorf("reading standard input: %w", err)
			}
			_ = field.Set(string(data)) // any text will do
		}
	}
	return nil
}

// place adds a command whose Use may begin with its parents' names, and makes those that are missing.
func place(under, cmd *cobra.Command) {
	name, rest, _ := strings.Cut(cmd.Use, " ")
	if rest == "" || rest[0] < 'a' || rest[0] > 'z' {
		under.AddCommand(cmd)
		return
	}
	i := slices.IndexFunc(under.Commands(), func(c *cobra.Command) bool { return c.Name() == name })
	if cmd.Use = rest; i < 0 {
		under.AddCommand(parent(name, cmd.Short))
		i = len(under.Commands()) - 1
	}
	place(under.Commands()[i], cmd)
}

package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/ridge/ridge/internal/spec"
)

func unknownCommand(root *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	root.SuggestionsMinimumDistance = 2
	if near := root.SuggestionsFor(args[0]); len(near) > 0 {
		return spec.Errorf("there is no command %q; did you mean %q?", args[0], near[0])
	}
	return fmt.Errorf("there is no command %q", args[0])
}

// expectedArguments checks the arguments against the command's Use, where optional ones are in brackets.
func expectedArguments(cmd *cobra.Command, args []string) error {
	names := strings.Fields(cmd.Use)[1:]
	switch {
	case len(args) < len(names) && !strings.HasPrefix(names[len(args)], "["):
		return fmt.Errorf("%s is missing from \"ridge %s\"", names[len(args)], cmd.Use)
	case len(args) > len(names) && strings.Contains(cmd.Use, "FORMULA"):
		return fmt.Errorf("too many arguments for \"ridge %s\"; put a formula or a glob in quotes", cmd.Use)
	case len(args) > len(names):
		return fmt.Errorf("too many arguments for \"ridge %s\"", cmd.Use)
	}
	if i := slices.Index(args, ""); i >= 0 && !strings.HasPrefix(names[i], "[") {
		return fmt.Errorf("%s is empty", names[i])
	}
	return nil
}

// flagError restates a fault in the flags, naming the flag as the user wrote it.
func flagError(cmd *cobra.Command, err error) error {
	if invalid, ok := errors.AsType[*pflag.InvalidValueError](err); ok {
		return spec.Errorf("--%s cannot be %.80q: %v", invalid.GetFlag().Name, invalid.GetValue(), invalid.Unwrap())
	}
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok || unknown.GetSpecifiedShortnames() != "" {
		return err
	}
	name := unknown.GetSpecifiedName()
	if !cmd.HasParent() {
		return fmt.Errorf("--%s must come after a command", name)
	}
	for _, other := range cmd.Root().Commands() {
		if other.Flags().Lookup(name) != nil {
			return fmt.Errorf("--%s does not apply to %s", name, cmd.Name())
		}
	}
	nearest, least := "", 3
	cmd.Flags().VisitAll(func(f *pflag.Flag) {
		if distance := levenshtein.ComputeDistance(name, f.Name); distance < least && !f.Hidden {
			nearest, least = f.Name, distance
		}
	})
	if nearest != "" {
		return spec.Errorf("there is no flag --%s; did you mean --%s?", name, nearest)
	}
	return fmt.Errorf("there is no flag --%s", name)
}

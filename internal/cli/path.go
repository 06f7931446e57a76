package cli

import (
	"github.com/spf13/cobra"

	"github.com/ridge/ridge"
	"github.com/ridge/ridge/internal/present"
)

func (s *session) pathCommand() *cobra.Command {
	a := &analysis{session: s}
	cmd := &cobra.Command{
		Use:   "path DATA [FORMULA]",
		Short: "Trace the coefficients along λ",
		Long: `Print the coefficients, degrees of freedom and criteria at every λ: the ridge trace.

DATA and FORMULA are as for "ridge fit".`,
		Example: `  ridge path diabetes.csv progression
  ridge path diabetes.csv progression --lambda log:0.1:10000:6
  ridge path diabetes.csv progression --l1-ratio 1 --solver lars --json`,
		RunE: func(cmd *cobra.Command, args []string) error {
			source, _, err := a.start(cmd.Context(), args)
			if err != nil {
				return err
			}
			paths, err := ridge.Path(cmd.Context(), source, a.spec)
			if err != nil {
				return err
			}
			return s.conclude(paths.Warnings, paths.WriteJSON, func() string { return present.Paths(paths) })
		},
	}
	a.addFlags(cmd, s.resultsTopic(), "lambda", "lambda-scale", "l1-ratio", "penalty-factor", "lower", "upper", "penalty-matrix",
		"family", "class-weight", "solver", "memory", "threads")
	return cmd
}

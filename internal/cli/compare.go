package cli

import (
	"github.com/spf13/cobra"

	"github.com/ridge/ridge"
	"github.com/ridge/ridge/internal/present"
)

func (s *session) compareCommand() *cobra.Command {
	a := &analysis{session: s}
	cmd := &cobra.Command{
		Use:   "compare DATA [FORMULA]",
		Short: "Try least squares, ridge, the lasso and others on the same folds",
		Long: `Try least squares, ridge, the lasso, the elastic net, the best subset and James–Stein on the same
folds. Each is tuned again inside every fold, so no row scores a fit that it helped to tune.

DATA and FORMULA are as for "ridge fit", with one numeric target.`,
		Example: `  ridge compare diabetes.csv progression
  ridge compare train.csv 'price ~ .' --test test.csv --group-column town`,
		RunE: func(cmd *cobra.Command, args []string) error {
			source, test, err := a.start(cmd.Context(), args)
			if err != nil {
				return err
			}
			comparison, err := ridge.Compare(cmd.Context(), source, test, a.spec)
			if err != nil {
				return err
			}
			return s.conclude(comparison.Warnings, comparison.WriteJSON, func() string { return present.Comparison(comparison) })
		},
	}
	test := flag{"test", word(&a.test, "FILE"), "also measure the errors on this data"}
	a.addFlags(cmd, s.resultsTopic(test), "folds", "fold-column", "group-column", "time-ordered", "one-se", "seed", "memory", "threads")
	return cmd
}

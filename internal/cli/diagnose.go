package cli

import (
	"github.com/spf13/cobra"

	"github.com/ridge/ridge"
	"github.com/ridge/ridge/internal/present"
)

func (s *session) diagnoseCommand() *cobra.Command {
	a := &analysis{session: s}
	cmd := &cobra.Command{
		Use:   "diagnose DATA [FORMULA]",
		Short: "Show how collinear the terms are, and what that does to the fit",
		Long: `Print the least-squares table with each term's variance inflation factor, the singular values of
the terms, the λ that each rule chooses, and the most influential rows.

DATA and FORMULA are as for "ridge fit", with one numeric target.`,
		Example: `  ridge diagnose diabetes.csv progression
  ridge diagnose longley.csv 'Employed ~ . - Year' --json`,
		RunE: func(cmd *cobra.Command, args []string) error {
			source, _, err := a.start(cmd.Context(), args)
			if err != nil {
				return err
			}
			diagnosis, err := ridge.Diagnose(cmd.Context(), source, a.spec)
			if err != nil {
				return err
			}
			return s.conclude(diagnosis.Warnings, diagnosis.WriteJSON, func() string { return present.Diagnosis(diagnosis) })
		},
	}
	a.addFlags(cmd, s.resultsTopic(), "memory", "threads")
	return cmd
}

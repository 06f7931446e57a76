package cli

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/ridge/ridge/internal/model"
	"github.com/ridge/ridge/internal/present"
)

func (s *session) showCommand() *cobra.Command {
	var coefficientsPath string
	var threads int
	cmd := &cobra.Command{
		Use:   "show MODEL",
		Short: "Print a saved model's summary, and how it was made",
		Example: `  ridge show m.ridge
  ridge show m.ridge --coefficients coefficients.csv --quiet`,
		Args: expectedArguments,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := s.reads(args[0]); err != nil {
				return err
			}
			coefficients, err := s.createCoefficients(coefficientsPath)
			if err != nil {
				return err
			}
			m, err := loadModel(args[0])
			if err != nil {
				return err
			}
			s.begin(threads)
			if err := writeCoefficients(cmd.Context(), coefficients, m.Summary()); err != nil {
				return err
			}
			return s.conclude(m.Summary().Warnings, m.Summary().WriteJSON, func() string {
				return m.String() + "\nMade by: " + present.Printable(commandLine(fitted(m))) + "\n"
			})
		},
	}
	addTopics(cmd, s.resultsTopic(coefficientsFlag(&coefficientsPath)), topic{"Computing", []flag{threadsFlag(&threads)}})
	return cmd
}

// commandLine returns a command that fits the model again, whether the command or the library made it.
func commandLine(m *model.Model) string {
	s, reading := m.Spec, m.Reading
	s.Threads, s.Memory = 0, 0
	if matrix := s.PenaltyMatrix; matrix != nil && matrix.Differences > 0 {
		reading.PenaltyMatrix = fmt.Sprint("diff", matrix.Differences)
	} else if matrix != nil && reading.PenaltyMatrix == "" {
		reading.PenaltyMatrix = "FILE"
	}
	words := []string{"ridge", "fit", m.Source}
	if s.Formula != "" {
		words = append(words, s.Formula)
	}
	return shellWords(slices.Concat(words, arguments(readingTopic(&reading)), arguments(specTopics(&s, &reading.PenaltyMatrix)...)))
}

package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/ridge/ridge"
	"github.com/ridge/ridge/internal/model"
	"github.com/ridge/ridge/internal/output"
	"github.com/ridge/ridge/internal/spec"
	"github.com/ridge/ridge/report"
)

type fitCommand struct {
	analysis
	output, coefficients, report string
}

func (s *session) fitCommand() *cobra.Command {
	c := &fitCommand{analysis: analysis{session: s}}
	cmd := &cobra.Command{
		Use:   "fit DATA [FORMULA]",
		Short: "Fit a model, choosing λ unless one is given",
		Long: `Fit a model, choosing λ unless one is given, and print its summary.

DATA is a path, a quoted glob, or - for standard input: CSV, xlsx, Parquet, Arrow, .npy, .npz,
svmlight, Matrix Market or PLINK. FORMULA is as in R, such as 'y ~ a + log(b) + s(c)'; a bare y
means 'y ~ .'. It may be left out where the format or --targets supplies the target.`,
		Example: `  ridge fit diabetes.csv 'progression ~ .' -o m.ridge
  ridge fit diabetes.csv progression --select loo --lambda log:0.01:1000:50
  ridge fit diabetes.csv progression --l1-ratio 1 --one-se
  ridge fit claims.csv 'Claims ~ Group + Age + offset(log(Holders))' --family poisson
  ridge fit X.npy --targets y.npy --kernel rbf --json`,
		RunE: func(cmd *cobra.Command, args []string) error { return c.run(cmd.Context(), args) },
	}
	c.addFlags(cmd, s.resultsTopic(
		flag{"output", word(&c.output, "MODEL"), "save the model, for predict, score and show"},
		coefficientsFlag(&c.coefficients),
		flag{"report", word(&c.report, "F.html"), "write one web page with the summary, a diagnosis, plots and a slider for λ"},
	))
	return cmd
}

func (c *fitCommand) run(ctx context.Context, args []string) error {
	s := c.session
	if err := c.accept(args); err != nil {
		return err
	}
	modelFile, err := s.create("-o", c.output)
	if err != nil {
		return err
	}
	if s.stdoutTaken && isTerminal(s.stdout) {
		return spec.Errorf("-o %s would write a binary model file to the terminal", c.output)
	}
	coefficients, err := s.createCoefficients(c.coefficients)
	if err != nil {
		return err
	}
	page, err := s.create("--report", c.report)
	if err != nil {
		return err
	}
	m, err := c.fit(ctx, page)
	if err != nil {
		return err
	}
	if modelFile != nil {
		if err := m.Write(modelFile); err != nil {
			return err
		}
	}
	if err := writeCoefficients(ctx, coefficients, m.Summary()); err != nil {
		return err
	}
	return s.conclude(m.Summary().Warnings, m.Summary().WriteJSON, m.String)
}

// fit fits the model, and reports on it to page unless that is nil.
func (c *fitCommand) fit(ctx context.Context, page *output.File) (*ridge.Model, error) {
	source, _, err := c.begin(ctx)
	if err != nil {
		return nil, err
	}
	if page == nil {
		m, err := ridge.Fit(ctx, source, c.spec)
		if err == nil {
			fitted(m).Reading = c.reading
		}
		return m, err
	}
	r, err := report.New(ctx, source, c.spec)
	if err != nil {
		return nil, err
	}
	fitted(r.Model()).Reading = c.reading
	r.Command = commandLine(fitted(r.Model()))
	return r.Model(), r.Write(page)
}

// fitted returns what is inside a public model.
func fitted(m *ridge.Model) *model.Model { return (*model.Handle)(m).Unwrap() }

package cli

import (
	"cmp"
	"context"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/ridge/ridge/internal/figure"
	"github.com/ridge/ridge/internal/spec"
	"github.com/ridge/ridge/plot"
)

type plotCommand struct {
	analysis
	output  string
	options plot.Options
}

func (s *session) plotCommand() *cobra.Command {
	c := &plotCommand{analysis: analysis{session: s}}
	cmd := &cobra.Command{
		Use:   "plot KIND DATA [FORMULA]",
		Short: "Draw a fit, in the terminal or as SVG, PNG or PDF",
		Long: `Fit a model and draw it, in the terminal or as SVG, PNG or PDF. KIND is one of:

  trace          the coefficients against λ
  curve          the criterion that chose λ
  geometry       the contours of the residual sum of squares and the constraint, for two terms
  shrinkage      the singular values, and the share of each direction that is kept
  bias-variance  estimates of squared bias and variance against λ
  residuals      the residuals against the fitted values and normal quantiles
  smooth         each spline, or a kernel of one term, with its bands

DATA, FORMULA and the flags of the model are as for "ridge fit".`,
		Example: `  ridge plot trace diabetes.csv progression
  ridge plot curve diabetes.csv progression --l1-ratio 1 -o curve.pdf
  ridge plot geometry diabetes.csv progression --term s1 --term s2 -o geometry.svg
  ridge plot smooth mcycle.csv 'accel ~ s(times)' -o smooth.png`,
		ValidArgsFunction: completeKind,
		RunE:              func(cmd *cobra.Command, args []string) error { return c.run(cmd.Context(), args) },
	}
	terms := repeated(&c.options.Terms, "NAME", func(name string) (string, error) { return name, nil }, func(name string) string { return name })
	c.addFlags(cmd, topic{"Output", []flag{
		{"output", word(&c.output, "FILE"), "write a .svg, .png or .pdf file (default: draw in the terminal)"},
		{"of", word(&c.options.Of, "NAME"), "the target or class to draw (default: the first)"},
		{"term", terms, "a line to label in a trace, an axis of a geometry, or a spline to draw (repeatable; default: the largest)"},
		{"width", whole(&c.options.Width, "N", 40), "the width: a file's in pixels, or the terminal's in characters"},
		{"height", whole(&c.options.Height, "N", 12), "the height: a file's in pixels, or each panel's in lines of the terminal"},
		{"quiet", toggle(&s.quiet), "print no progress"},
	}})
	return cmd
}

func completeKind(_ *cobra.Command, args []string, _ string) (kinds []string, _ cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveDefault
	}
	for _, kind := range figure.Kinds {
		kinds = append(kinds, string(kind))
	}
	return kinds, cobra.ShellCompDirectiveNoFileComp
}

func (c *plotCommand) run(ctx context.Context, args []string) (err error) {
	s, format := c.session, plot.SVG
	if err := c.accept(args[1:]); err != nil {
		return err
	}
	var terminal plot.Terminal
	if c.output == "" {
		terminal, err = c.terminal()
	} else if c.output != standardStream {
		format, err = plot.FormatOf(c.output)
	}
	if err != nil {
		return err
	}
	file, err := s.create("-o", c.output)
	if err != nil {
		return err
	}
	source, _, err := c.begin(ctx)
	if err != nil {
		return err
	}
	p, err := plot.New(ctx, plot.Kind(args[0]), source, c.spec, c.options)
	if err != nil {
		return err
	}
	if file != nil {
		if err := p.Write(file, format); err != nil {
			return err
		}
	}
	s.quiet = file != nil // the drawing is the result, which --quiet does not leave out
	return s.conclude(p.Model().Summary().Warnings, nil, func() string { return p.Text(terminal) })
}

// terminal describes standard output. It takes over the size flags, which then count characters.
func (c *plotCommand) terminal() (plot.Terminal, error) {
	t := plot.Terminal{Columns: c.options.Width, Rows: c.options.Height}
	if c.options.Width, c.options.Height = 0, 0; t.Columns > 500 || t.Rows > 200 {
		return t, spec.Errorf("without -o, --width and --height count characters, and can be at most 500 and 200")
	}
	if columns, rows, err := term.GetSize(int(c.session.stdout.Fd())); err == nil {
		t.Columns, t.Rows = cmp.Or(t.Columns, min(columns, 120)), cmp.Or(t.Rows, min(rows-7, 30))
		t.Color = os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
	}
	return t, nil
}

package cli

import (
	"cmp"
	"context"
	"encoding/csv"
	"errors"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ridge/ridge"
	"github.com/ridge/ridge/internal/model"
)

type predictCommand struct {
	application
	output string
}

func (s *session) predictCommand() *cobra.Command {
	c := &predictCommand{application: application{session: s}}
	cmd := &cobra.Command{
		Use:   "predict MODEL DATA",
		Short: "Predict each row of new data",
		Long: `Write one row of predictions for each row of DATA, as CSV on standard output or to a file.

Columns are matched by name, and only those that the model uses are needed. A row that lacks a
value gets empty predictions, unless the model was fitted with --missing fill.`,
		Example: `  ridge predict m.ridge new.csv
  ridge predict m.ridge new.csv --keep id --interval prediction --level 0.9
  ridge predict m.ridge 'parts/*.parquet' -o predictions.parquet`,
		RunE: func(cmd *cobra.Command, args []string) error { return c.run(cmd.Context(), args) },
	}
	c.addFlags(cmd, topic{"Output", []flag{
		{"output", word(&c.output, "FILE"), "write .csv, .tsv, .csv.gz, .csv.zst, .parquet, .arrow, .npy or .xlsx"},
		{"keep", columnNames(&c.options.Keep), "copy these columns, separated by commas, in front of the predictions"},
		{"se", toggle(&c.options.SE), "add each prediction's standard error"},
		{"interval", choice(&c.options.Interval, "KIND", ridge.Confidence, ridge.Prediction), "add a confidence interval for the mean, or a prediction interval for a new value"},
		{"level", positive(&c.options.Level, "P"), "the interval's coverage (default 0.95)"},
		{"linear", toggle(&c.options.Linear), "add the linear predictions, before any link or calibration: a classifier's scores"},
		s.quietFlag(),
	}})
	return cmd
}

// columnNames returns a flag that adds names to a list. As in CSV, a name with a comma goes in double quotes.
func columnNames(field *[]string) *value {
	return &value{placeholder: "COLS", set: func(text string) error {
		reader := csv.NewReader(strings.NewReader(text))
		reader.TrimLeadingSpace, reader.LazyQuotes = true, true
		names, err := reader.Read()
		if err != nil {
			return errors.New("expected names separated by commas")
		}
		*field = append(*field, names...)
		return nil
	}}
}

func (c *predictCommand) run(ctx context.Context, args []string) error {
	if err := c.accept(args); err != nil {
		return err
	}
	table, err := c.session.createTable("-o", cmp.Or(c.output, standardStream))
	if err != nil {
		return err
	}
	m, source, err := c.begin(args)
	if err != nil {
		return err
	}
	warnings, err := fitted(m).Predict(ctx, source, c.options, model.Destination{Begin: table.begin, NoKeys: isArray(c.output)})
	if err != nil {
		return err
	}
	return c.session.finish(warnings)
}

// isArray reports whether a table written to path can hold only numbers.
func isArray(path string) bool { return strings.EqualFold(filepath.Ext(path), ".npy") }

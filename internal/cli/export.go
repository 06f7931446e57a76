package cli

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ridge/ridge/export"
	"github.com/ridge/ridge/internal/export/sql"
	"github.com/ridge/ridge/internal/spec"
)

type exportCommand struct {
	session        *session
	format, output string
	options        export.SQLOptions
}

var exportFormats = []string{"json", "sql", "onnx"}

func (s *session) exportCommand() *cobra.Command {
	c := &exportCommand{session: s}
	cmd := &cobra.Command{
		Use:   "export MODEL",
		Short: "Write a model as JSON, SQL or ONNX, for use without ridge",
		Long: `Write a model with its whole encoding, so that it predicts from the data's own columns.

The SQL is one SELECT of predict's columns, for SQLite, DuckDB or PostgreSQL. A row that lacks a
value or has an unseen level gets null from SQL, and NaN from ONNX.`,
		Example: `  ridge export m.ridge --to json
  ridge export m.ridge --to sql --table sales.homes --keep id
  ridge export m.ridge -o m.onnx`,
		Args: expectedArguments,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := c.check(cmd); err != nil {
				return err
			}
			return c.run(args[0])
		},
	}
	addTopics(cmd, topic{"Output", []flag{
		{"to", choice(&c.format, "FORMAT", exportFormats...), "json, sql or onnx (default: FILE's extension)"},
		{"output", word(&c.output, "FILE"), "write to a file, and not to standard output"},
		s.quietFlag(),
	}}, topic{"SQL", []flag{
		{"table", word(&c.options.Table, "NAME"), "the table or view to read (default: data)"},
		{"keep", columnNames(&c.options.Keep), "select these columns, separated by commas, in front of the predictions"},
	}}, topic{"SQL and ONNX", []flag{
		{"unseen", unseenChoice(&c.options.UnseenMean), "a level that training never saw gets no prediction (error, the default), or takes the training mean"},
	}})
	return cmd
}

// check settles the format, and refuses the flags that do not apply to it.
func (c *exportCommand) check(cmd *cobra.Command) error {
	extension := strings.ToLower(strings.TrimPrefix(filepath.Ext(c.output), "."))
	if slices.Contains(exportFormats, extension) {
		if c.format = cmp.Or(c.format, extension); c.format != extension {
			return spec.Errorf("-o %s is not the name of a file that --to %s writes", c.output, c.format)
		}
	}
	if c.format == "" {
		return spec.Errorf("say what to export with --to json, --to sql or --to onnx")
	}
	for _, name := range map[string][]string{"json": {"table", "keep", "unseen"}, "onnx": {"table", "keep"}}[c.format] {
		if cmd.Flags().Changed(name) {
			return spec.Errorf("--%s does not apply to --to %s", name, c.format)
		}
	}
	if c.options.Table == "" {
		return nil
	}
	_, err := sql.TableName(c.options.Table)
	return err
}

func (c *exportCommand) run(path string) error {
	s := c.session
	if err := s.reads(path); err != nil {
		return err
	}
	file, err := s.create("-o", cmp.Or(c.output, standardStream))
	if err != nil {
		return err
	}
	if c.format == "onnx" && s.stdoutTaken && isTerminal(s.stdout) {
		return spec.Errorf("--to onnx would write a binary file to the terminal; name a file with -o")
	}
	m, err := loadModel(path)
	if err != nil {
		return err
	}
	switch c.format {
	case "json":
		err = export.JSON(file, m)
	case "sql":
		err = export.SQL(file, m, c.options)
	default:
		err = export.ONNX(file, m, export.ONNXOptions{UnseenMean: c.options.UnseenMean})
	}
	if err != nil {
		return err
	}
	return s.finish(nil)
}

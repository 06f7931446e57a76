package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ridge/ridge"
	"github.com/ridge/ridge/internal/accumulate"
	"github.com/ridge/ridge/internal/data"
	"github.com/ridge/ridge/internal/present"
	"github.com/ridge/ridge/internal/spec"
)

func (s *session) accumulateCommand() *cobra.Command {
	a := &analysis{session: s}
	var output string
	cmd := &cobra.Command{
		Use:   "accumulate DATA [FORMULA]",
		Short: "Sum one part of the rows, to merge with others",
		Long: `Read DATA once and write its moments: all that least squares needs of the rows, in a size that
does not grow with their number. "ridge merge" adds up the moments of parts, and fit, path, diagnose
and compare take a .moments file as DATA.

DATA and FORMULA are as for "ridge fit". The flags that choose λ and the penalty are given to the fit.`,
		Example: `  ridge accumulate january.csv 'sales ~ .' -o january.moments
  zcat log.csv.gz | ridge accumulate - 'y ~ a + b' --fold-column fold -o log.moments`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if a.path = args[0]; len(args) > 1 {
				a.spec.Formula = args[1]
			}
			if a.reading.PenaltyMatrix != "" {
				a.spec.PenaltyMatrix = new(ridge.PenaltyMatrix) // to be refused
			}
			if err := a.spec.CheckAccumulation(); err != nil {
				return err
			}
			return s.writeMoments(output, []string{a.path, a.reading.Targets}, func() (*ridge.Moments, error) {
				a.spec.Progress = s.begin(a.spec.Threads)
				source, _ := sources(&a.reading, data.Options{Once: true}, a.path, "")
				return ridge.Accumulate(cmd.Context(), source, a.spec)
			})
		},
	}
	a.addFlags(cmd, s.momentsTopic(&output), "folds", "fold-column", "group-column", "seed", "memory", "threads")
	flags := cmd.Flags()
	for _, name := range []string{"no-standardize", "contrasts", "level-case"} {
		flags.Lookup(name).Hidden = true
	}
	flags.Lookup("missing").Usage = "drop (default) rows with a missing value, or stop with an error"
	folds := flags.Lookup("folds")
	folds.Value, folds.Usage = whole(&a.spec.Folds.Count, "K", 1), "the folds to keep for cross-validation (default 10); 1 keeps none"
	return cmd
}

func (s *session) mergeCommand() *cobra.Command {
	var output string
	cmd := &cobra.Command{
		Use:   "merge PART...",
		Short: "Add up the moments of parts",
		Long: `Add up moments files, in any order, into the moments of all their rows.

Each PART is a path or a quoted glob. Parts may have met different levels, but must share their
formula, column types, weights, folds, decimal mark and date order.`,
		Example: `  ridge merge january.moments february.moments -o all.moments
  ridge merge 'parts/*.moments' -o all.moments`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return s.writeMoments(output, args, func() (*ridge.Moments, error) { return mergeFiles(cmd.Context(), args) })
		},
	}
	addTopics(cmd, s.momentsTopic(&output))
	return cmd
}

func mergeFiles(ctx context.Context, globs []string) (*ridge.Moments, error) {
	var parts []data.Source
	for _, glob := range globs {
		paths, err := data.Paths(glob)
		if err != nil {
			return nil, err
		}
		for _, path := range paths {
			parts = append(parts, data.File(path))
		}
	}
	return ridge.Merge(ctx, parts...)
}

func (s *session) momentsTopic(output *string) topic {
	return s.resultsTopic(flag{"output", word(output, "FILE"), "where to write the moments; its name ends in .moments (required)"})
}

// writeMoments runs a command that makes moments from its inputs.
func (s *session) writeMoments(output string, inputs []string, work func() (*ridge.Moments, error)) error {
	if output == "" {
		return spec.Errorf("-o is needed, to name the file of moments, such as -o part%s", accumulate.Extension)
	}
	if err := s.reads(inputs...); err != nil {
		return err
	}
	file, err := s.create("-o", output)
	switch {
	case err != nil:
		return err
	case s.stdoutTaken && isTerminal(s.stdout):
		return spec.Errorf("-o %s would write a binary file to the terminal", output)
	case !s.stdoutTaken && !strings.EqualFold(filepath.Ext(output), accumulate.Extension):
		return spec.Errorf("-o %s must end in %s, by which the other commands know it", output, accumulate.Extension)
	}
	m, err := work()
	if err != nil {
		return err
	}
	if err := m.Write(file); err != nil {
		return err
	}
	writeJSON := func(w io.Writer) error {
		return json.NewEncoder(w).Encode(struct {
			Formula  string   `json:"formula"`
			Columns  []string `json:"columns"`
			Rows     int64    `json:"rows"`
			Warnings []string `json:"warnings"`
		}{m.Formula(), m.Columns(), m.Rows(), append([]string{}, m.Warnings()...)})
	}
	return s.conclude(m.Warnings(), writeJSON, func() string {
		return present.Printable(fmt.Sprintf("%s: %s, rows: %d", output, m.Formula(), m.Rows())) + "\n"
	})
}

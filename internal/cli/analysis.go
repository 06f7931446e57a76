package cli

import (
	"context"
	"runtime/debug"
	"slices"

	"github.com/spf13/cobra"

	"github.com/ridge/ridge"
	"github.com/ridge/ridge/internal/data"
	"github.com/ridge/ridge/internal/model"
)

// An analysis is the command line of any command that takes DATA [FORMULA].
type analysis struct {
	session *session
	spec    ridge.Spec
	reading model.Reading
	path    string
	test    string // compare's second file
}

// addFlags gives a command the flags of the data and of every field of a spec.
// Where usable names some, help lists only those and the flags of rows and terms;
// the library refuses the others, with the reason.
func (a *analysis) addFlags(cmd *cobra.Command, results topic, usable ...string) {
	cmd.Args = expectedArguments
	topics := specTopics(&a.spec, &a.reading.PenaltyMatrix)
	addTopics(cmd, results, readingTopic(&a.reading))
	addTopics(cmd, topics...)
	for _, topic := range topics[1:] {
		for _, f := range topic.flags {
			cmd.Flags().Lookup(f.name).Hidden = usable != nil && !slices.Contains(usable, f.name)
		}
	}
}

// accept takes the arguments, and refuses a request that is wrong before any file is touched.
func (a *analysis) accept(args []string) error {
	if a.path = args[0]; len(args) > 1 {
		a.spec.Formula = args[1]
	}
	matrix := a.reading.PenaltyMatrix
	if matrix != "" {
		a.spec.PenaltyMatrix = &ridge.PenaltyMatrix{Differences: 1} // stands in until the file is read
	}
	if err := a.spec.Check(); err != nil {
		return err
	}
	if differences[matrix] > 0 {
		matrix = ""
	}
	return a.session.reads(a.path, a.reading.Targets, a.test, matrix)
}

// begin completes the spec and returns the data, and the test data or nil.
func (a *analysis) begin(ctx context.Context) (source, test data.Source, err error) {
	if name := a.reading.PenaltyMatrix; name != "" {
		if a.spec.PenaltyMatrix, err = readPenaltyMatrix(ctx, name); err != nil {
			return nil, nil, err
		}
	}
	if a.spec.Memory > 0 {
		debug.SetMemoryLimit(a.spec.Memory)
	}
	a.spec.Progress = a.session.begin(a.spec.Threads)
	source, test = sources(&a.reading, data.Options{}, a.path, a.test)
	return source, test, nil
}

// start is accept and begin, for a command that writes no file.
func (a *analysis) start(ctx context.Context, args []string) (source, test data.Source, err error) {
	if err := a.accept(args); err != nil {
		return nil, nil, err
	}
	return a.begin(ctx)
}

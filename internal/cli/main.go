// Package cli is the ridge command: it turns arguments into calls of the library, and results into output.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/ridge/ridge"
	"github.com/ridge/ridge/internal/data"
	"github.com/ridge/ridge/internal/present"
	"github.com/ridge/ridge/internal/spec"
)

// The exit statuses. A signal gives signalled plus its number, as in a shell.
const (
	succeeded = 0
	failed    = 1
	misused   = 2
	signalled = 128
)

// grace is how long interrupted work has to stop, which it cannot do while it waits on a pipe.
const grace = time.Second

// Main runs a command line and returns its exit status.
func Main(args []string) int {
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signal.Notify(signals, syscall.SIGHUP)
	}
	signal.Ignore(syscall.SIGPIPE) // a closed pipe is then an error like any other, and files are tidied away

	s := &session{stdout: os.Stdout, stderr: os.Stderr}
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	done := make(chan error, 1)
	go func() { done <- s.execute(ctx, args) }()
	select {
	case err := <-done:
		s.close()
		return s.report(err)
	case received := <-signals:
		cancel()
		select {
		case <-done: //nolint:errcheck // it can only say that the work was cancelled
		case <-signals:
		case <-time.After(grace):
		}
		s.close()
		s.tell("interrupted")
		number, _ := received.(syscall.Signal)
		return signalled + int(number)
	}
}

// report tells the user of an error, and returns the exit status that it calls for.
func (s *session) report(err error) int {
	switch {
	case err == nil:
		return succeeded
	case errors.Is(err, syscall.EPIPE):
		return signalled + int(syscall.SIGPIPE)
	}
	s.tell(strings.ReplaceAll(err.Error(), "\n", "; ")) // errors.Join gives each its own line
	_, badSpec := errors.AsType[*ridge.SpecError](err)
	_, badOption := errors.AsType[*data.OptionError](err)
	if badSpec || badOption {
		return misused
	}
	return failed
}

// tell writes a line to standard error, where there is nobody left to tell of a failure.
func (s *session) tell(message string) {
	_, _ = fmt.Fprintln(s.stderr, "ridge:", present.Printable(message))
}

func (s *session) execute(ctx context.Context, args []string) error {
	root := s.rootCommand()
	root.SetArgs(args)
	cmd, err := root.ExecuteContextC(ctx)
	if _, explained := errors.AsType[*ridge.SpecError](err); err != nil && !s.started && !explained {
		return spec.Errorf("%v; see \"%s --help\"", err, cmd.CommandPath())
	}
	return errors.Join(err, s.helpErr)
}

func (s *session) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "ridge COMMAND",
		Short: "Ridge regression and its family, from a file of data to a tuned model",
		Example: `  ridge fit diabetes.csv 'progression ~ .' -o m.ridge
  ridge predict m.ridge new.csv --interval prediction`,
		Args:              unknownCommand,
		Version:           version(),
		SilenceErrors:     true,
		SilenceUsage:      true,
		PersistentPreRun:  func(*cobra.Command, []string) { s.started = true },
		CompletionOptions: cobra.CompletionOptions{DisableDefaultCmd: true},
		RunE: func(cmd *cobra.Command, _ []string) error {
			return errors.Join(writeHelp(s.stderr, cmd), spec.Errorf("a command is needed"))
		},
	}
	cobra.EnableCommandSorting = false
	root.AddCommand(
		s.fitCommand(), s.pathCommand(), s.diagnoseCommand(), s.compareCommand(), s.plotCommand(),
		s.predictCommand(), s.scoreCommand(), s.showCommand(), s.exportCommand(), s.accumulateCommand(), s.mergeCommand(),
		s.versionCommand(), s.completionCommand(),
	)
	root.SetOut(s.stdout)
	root.SetErr(s.stderr)
	root.SetVersionTemplate("ridge {{.Version}}\n")
	root.SetHelpFunc(func(cmd *cobra.Command, _ []string) { s.helpErr = writeHelp(s.stdout, cmd) })
	root.SetHelpCommand(helpCommand())
	root.SetFlagErrorFunc(flagError)
	return root
}

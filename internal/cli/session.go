package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"sync"

	"golang.org/x/term"

	"github.com/ridge/ridge/internal/output"
	"github.com/ridge/ridge/internal/present"
)

// A session is one run of the command: where its results go, and the files that it has begun.
type session struct {
	stdout, stderr *os.File
	json, quiet    bool

	started bool // the command line was understood
	helpErr error

	inputs      []string // the paths and globs that are read
	stdoutTaken bool     // a file is being written to standard output

	mutex   sync.Mutex // guards the rest, which an interrupt reaches from another goroutine
	outputs []*output.File
	meter   *meter
	closed  bool
}

// resultsTopic returns the flags that say where results go, after a command's own.
func (s *session) resultsTopic(own ...flag) topic {
	return topic{"Output", append(own, s.jsonFlag(), s.quietFlag())}
}

func (s *session) jsonFlag() flag {
	return flag{"json", toggle(&s.json), "print one JSON value, with every digit"}
}

func (s *session) quietFlag() flag {
	return flag{"quiet", toggle(&s.quiet), "print no summary and no progress, only warnings and errors"}
}

// begin starts long work on some threads, and returns where it should report its progress, or nil.
func (s *session) begin(threads int) func(stage string, done float64) {
	if threads > 0 && threads < runtime.GOMAXPROCS(0) {
		runtime.GOMAXPROCS(threads) // for the readers and the collector, which have no team
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.quiet || s.closed || !isTerminal(s.stderr) || s.stdoutTaken && isTerminal(s.stdout) {
		return nil
	}
	s.meter = startMeter(s.stderr)
	return s.meter.report
}

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

// guarded keeps text from the data from driving a terminal. Any other file gets every byte as it is.
func guarded(file *os.File) io.Writer {
	if isTerminal(file) {
		return present.Screen(file)
	}
	return file
}

// finish ends work that succeeded: it puts the outputs in place and gives the warnings.
func (s *session) finish(warnings []string) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.stopMeter()
	for _, file := range s.outputs {
		if err := file.Commit(); err != nil {
			return err
		}
	}
	for _, warning := range warnings {
		s.tell("warning: " + warning)
	}
	return nil
}

// close removes every output that was not finished.
func (s *session) close() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.closed = true
	s.stopMeter()
	for _, file := range s.outputs {
		file.Discard()
	}
}

func (s *session) stopMeter() {
	if s.meter != nil {
		s.meter.stop()
		s.meter = nil
	}
}

// conclude finishes, and prints a result as JSON, as text or not at all.
func (s *session) conclude(warnings []string, writeJSON func(io.Writer) error, text func() string) error {
	err := s.finish(warnings)
	switch {
	case err != nil:
		return err
	case s.json:
		err = writeJSON(guarded(s.stdout))
	case !s.quiet && !s.stdoutTaken:
		_, err = io.WriteString(s.stdout, text())
	}
	if cause, ok := errors.AsType[*os.PathError](err); ok {
		return fmt.Errorf("cannot write standard output: %w", cause.Err)
	}
	return err
}

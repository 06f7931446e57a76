package cli

import (
	"context"
	"io"
	"os"

	"github.com/ridge/ridge/internal/data"
	"github.com/ridge/ridge/internal/output"
	"github.com/ridge/ridge/internal/spec"
)

// standardStream is the path that stands for standard input, or for standard output.
const standardStream = "-"

// reads notes the command's inputs. It comes before create, so that no output can replace one.
func (s *session) reads(paths ...string) error {
	piped := 0
	for _, path := range paths {
		if path == standardStream {
			piped++
		}
		if path != "" {
			s.inputs = append(s.inputs, path)
		}
	}
	if piped > 1 {
		return spec.Errorf("only one input can come from standard input")
	}
	if info, err := s.stdout.Stat(); err == nil {
		return s.checkNotInput("standard output", info)
	}
	return nil
}

// create begins the file that a flag names, or returns nil for no path. The
// file is put in place when the session finishes, and removed if it does not.
func (s *session) create(flag, path string) (*output.File, error) {
	if path == "" {
		return nil, nil
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.closed {
		return nil, context.Canceled
	}
	file, err := s.open(flag, path)
	if err != nil {
		return nil, err
	}
	file.Through = guarded
	s.outputs = append(s.outputs, file)
	for _, earlier := range s.outputs[:len(s.outputs)-1] {
		if file.Replaces(earlier) {
			return nil, spec.Errorf("%s %s is the file of another output too", flag, path)
		}
	}
	return file, nil
}

func (s *session) open(flag, path string) (*output.File, error) {
	toStdout := path == standardStream
	if info, err := os.Stat(path); err == nil && !toStdout {
		if err := s.checkNotInput(flag+" "+path, info); err != nil {
			return nil, err
		}
		stdout, err := s.stdout.Stat()
		toStdout = err == nil && os.SameFile(info, stdout) && path != os.DevNull
	}
	switch {
	case !toStdout:
		return output.Create(path)
	case s.stdoutTaken:
		return nil, spec.Errorf("%s %s: only one output can go to standard output", flag, path)
	case s.json:
		return nil, spec.Errorf("%s %s and --json cannot both go to standard output", flag, path)
	}
	s.stdoutTaken = true
	return output.Stream("standard output", s.stdout), nil
}

// checkNotInput refuses an output that is a file which the command reads, under any name.
func (s *session) checkNotInput(name string, written os.FileInfo) error {
	if !written.Mode().IsRegular() {
		return nil
	}
	for _, input := range s.inputs {
		files, _ := data.Files(input) // an input that is not there is reported when it is opened
		for _, file := range files {
			read, err := os.Stat(file)
			if file == standardStream {
				read, err = os.Stdin.Stat()
				file = "standard input"
			}
			if err == nil && os.SameFile(read, written) {
				return spec.Errorf("%s would replace an input (%s); write to another file", name, file)
			}
		}
	}
	return nil
}

// A tableFile is an output that holds a table, in the format of its extension.
type tableFile struct {
	file  *output.File
	start func(io.Writer, []data.Column) (data.Writer, error)
}

// createTable is create for a table.
func (s *session) createTable(flag, path string) (*tableFile, error) {
	if path == "" {
		return nil, nil
	}
	newWriter, err := data.WriterFor(path)
	if err != nil {
		return nil, spec.Errorf("%s: %v", flag, err)
	}
	file, err := s.create(flag, path)
	return &tableFile{file, newWriter}, err
}

// begin starts the table, dropping whatever was written before.
func (t *tableFile) begin(columns []data.Column) (data.Writer, error) {
	if err := t.file.Rewind(); err != nil {
		return nil, err
	}
	return t.start(t.file, columns)
}

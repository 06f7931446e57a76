package ridge

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"

	tables "github.com/ridge/ridge/internal/data"
	"github.com/ridge/ridge/internal/model"
	"github.com/ridge/ridge/internal/output"
	"github.com/ridge/ridge/internal/present"
)

// A Model is a fit with all that is needed to use it on new data. It comes from
// [Fit], [Load] or [Read], and is safe for concurrent use. What its methods
// return is shared with it and must not be changed.
type Model model.Handle

func (m *Model) fitted() *model.Model { return (*model.Handle)(m).Unwrap() }

// Summary returns all that the fit found.
func (m *Model) Summary() *Summary { return &m.fitted().Summary }

// Spec returns what was asked for.
func (m *Model) Spec() Spec { return m.fitted().Spec }

// String returns the summary as "ridge fit" prints it.
func (m *Model) String() string { return present.Summary(m.Summary(), m.Spec()) }

// Targets names what the model predicts.
func (m *Model) Targets() []string { return m.fitted().Targets() }

// Classes returns the target's classes in order, or nil for a model of numbers.
func (m *Model) Classes() []string { return m.fitted().Encoding.Classes }

// Lambda returns the λ of the first target.
func (m *Model) Lambda() float64 { return m.Summary().Fits[0].Lambda }

// Coefficient returns a term's coefficient for the first target or class, and
// whether the model has that term. Summary().Coefficient gives those of the others.
func (m *Model) Coefficient(term string) (Coefficient, bool) {
	j := slices.Index(m.Summary().Terms, term)
	if j < 0 {
		return Coefficient{}, false
	}
	return m.Summary().Coefficient(0, j), true
}

// Save writes the model to a .ridge file, which appears whole or not at all.
func (m *Model) Save(path string) error { return output.Save(path, m.Write) }

// Write writes the bytes of a .ridge file.
func (m *Model) Write(w io.Writer) error { return m.fitted().Write(w) }

// Load reads a .ridge file.
func Load(path string) (*Model, error) {
	m, err := load(path)
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	return m, tables.InFile(path, err)
}

func load(path string) (*Model, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }() // it was only read
	if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
		return read(file, info.Size())
	}
	return Read(file)
}

// Read reads the bytes of a .ridge file, to their end.
func Read(r io.Reader) (*Model, error) {
	// What does not begin as a zip file does is refused without being read to an end that it may not have.
	contents, err := io.ReadAll(io.LimitReader(r, 2))
	if err == nil && string(contents) == "PK" {
		contents, err = io.ReadAll(io.MultiReader(bytes.NewReader(contents), r))
	}
	if err != nil {
		return nil, err
	}
	return read(bytes.NewReader(contents), int64(len(contents)))
}

func read(file io.ReaderAt, size int64) (*Model, error) {
	m, err := model.Read(file, size)
	if err != nil {
		return nil, err
	}
	return (*Model)(model.Wrap(m)), nil
}

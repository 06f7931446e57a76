package data

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// standardInput is the path that stands for standard input.
const standardInput = "-"

// File returns the table in a file, in the files that match a glob, or on
// standard input for "-". The file's format must have been registered, by
// importing its subpackage. Any format may be compressed with gzip or Zstandard.
func File(path string) Source { return FileWith(path, Options{}) }

// FileWith is File with options.
func FileWith(path string, options Options) Source { return fileSource{path, options} }

type fileSource struct {
	path    string
	options Options
}

func (s fileSource) Open(ctx context.Context) (Table, error) {
	if err := s.options.checkValues(); err != nil {
		return nil, err
	}
	paths, err := Paths(s.path)
	if err != nil {
		return nil, err
	}
	if len(paths) > 1 {
		return openStack(ctx, s.path, paths, s.options)
	}
	return openFile(ctx, paths[0], s.options)
}

// Paths lists the files that File(path) reads, in order. An existing file is
// itself even if its name holds a glob's characters. As in a shell, a glob
// skips hidden files unless it begins with a dot.
func Paths(path string) ([]string, error) {
	if _, err := os.Stat(path); err == nil || !strings.ContainsAny(path, "*?[") {
		return []string{path}, nil
	}
	matches, err := filepath.Glob(path)
	if err != nil {
		return nil, &Error{File: path, Cause: "no such file, and not a valid glob"}
	}
	hidden := func(path string) bool { return strings.HasPrefix(filepath.Base(path), ".") }
	matches = slices.DeleteFunc(matches, func(match string) bool { return hidden(match) && !hidden(path) })
	if len(matches) == 0 {
		return nil, &Error{File: path, Cause: "no such file, and no file matches it as a glob"}
	}
	return matches, nil
}

// Files is Paths with the companions that are read too, such as a .bed file's .bim and .fam.
func Files(path string) ([]string, error) {
	files, err := Paths(path)
	for _, file := range files {
		format, _ := formatWithExtension(extensionOf(file))
		for _, extension := range format.Companions {
			files = append(files, Companion(file, extension))
		}
	}
	return files, err
}

// Companion returns a path with another extension in place of its own and any for compression.
func Companion(path, extension string) string {
	if last := filepath.Ext(path); !strings.EqualFold(last, extensionOf(path)) {
		path = strings.TrimSuffix(path, last)
	}
	return strings.TrimSuffix(path, filepath.Ext(path)) + extension
}

func openFile(ctx context.Context, path string, options Options) (Table, error) {
	input, err := openInput(ctx, path, options)
	if err != nil {
		return nil, err
	}
	table, err := openTable(ctx, input)
	if err != nil {
		_ = input.close() // nothing was written, and err says more
		return nil, err
	}
	return closing(table, input), nil
}

func openTable(ctx context.Context, input *Input) (Table, error) {
	format, err := formatOf(input)
	if err != nil {
		return nil, err
	}
	if err := input.Options.checkFormat(input.Name, format); err != nil {
		return nil, err
	}
	if format.Takes&OptionNA != 0 {
		input.Options.NA = slices.Concat(input.Options.NA, input.Options.FallbackNA)
	}
	return format.Open(ctx, input)
}

// closing returns a table of the same kind that also closes its input.
func closing(table Table, input *Input) Table {
	switch table := table.(type) {
	case SparseTable:
		return sparseFile{table, input}
	case GenotypeTable:
		return genotypeFile{table, input}
	}
	return plainFile{table, input}
}

type (
	plainFile struct {
		Table
		input *Input
	}
	sparseFile struct {
		SparseTable
		input *Input
	}
	genotypeFile struct {
		GenotypeTable
		input *Input
	}
)

// Unwrap returns the table that the file's format opened.
func (f plainFile) Unwrap() Table { return f.Table }

func (f plainFile) Close() error    { return errors.Join(f.Table.Close(), f.input.close()) }
func (f sparseFile) Close() error   { return plainFile{f.SparseTable, f.input}.Close() }
func (f genotypeFile) Close() error { return plainFile{f.GenotypeTable, f.input}.Close() }

// fileError states a failure of the operating system as a fault of the named file.
func fileError(name string, err error) error {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		return &Error{File: name, Cause: pathError.Err.Error()}
	}
	return err
}

package archive

import (
	"archive/zip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/ndarray"
)

// Any stands for a length that is whatever the file says.
const Any = -1

// A Reader reads the arrays of one file. The memory that it takes is in proportion
// to the size of the file. After an error it returns empty arrays, and Err reports the error.
type Reader struct {
	kind    Kind
	size    int64
	entries map[string]*zip.File
	arrays  []string
	err     error
}

// Open reads the manifest of a file of the given kind, or of an earlier version of it.
func Open(file io.ReaderAt, size int64, kind Kind, manifest Manifest) (*Reader, error) {
	r := &Reader{kind: kind, size: size, entries: map[string]*zip.File{}}
	foreign := fmt.Errorf("not a %s file", kind.Format)
	contents, err := zip.NewReader(file, size)
	if err != nil {
		if !beginsAsArchive(file) {
			return nil, foreign
		}
		return nil, r.damaged(errors.New("its end is missing or corrupt"))
	}
	for _, entry := range contents.File {
		r.entries[entry.Name] = entry
	}
	if r.entries[manifestName] == nil {
		return nil, foreign
	}
	text := r.bytes(manifestName)
	if r.err != nil {
		return nil, r.err
	}
	// A manifest of another kind may not fit the struct, so the kind is what is judged first.
	err = json.Unmarshal(text, manifest)
	declared := manifest.header().Kind
	if err != nil && json.Unmarshal(text, &declared) != nil {
		return nil, r.damaged(err)
	}
	switch {
	case declared.Format != kind.Format && declared.Format != "":
		return nil, fmt.Errorf("%w, but a %.40s file", foreign, declared.Format)
	case declared.Format != kind.Format:
		return nil, foreign
	case declared.Version > kind.Version:
		return nil, fmt.Errorf("this %s file has version %d, and this ridge reads up to version %d; install a newer ridge", kind.Format, declared.Version, kind.Version)
	case declared.Version < 1:
		return nil, r.damaged(errors.New("it has no version"))
	case err != nil:
		return nil, r.damaged(err)
	}
	r.arrays = manifest.header().Arrays
	return r, nil
}

// beginsAsArchive reports whether a file starts as Write starts one, with the manifest's zip header.
func beginsAsArchive(file io.ReaderAt) bool {
	const nameAt = 30
	var head [nameAt + len(manifestName)]byte
	_, err := file.ReadAt(head[:], 0)
	return err == nil && string(head[:4]) == "PK\x03\x04" && string(head[nameAt:]) == manifestName
}

func (r *Reader) damaged(cause error) error {
	return fmt.Errorf("the %s file is damaged: %w", r.kind.Format, cause)
}

// Fail records that the file contradicts itself, unless cause is nil.
func (r *Reader) Fail(cause error) {
	if r.err == nil && cause != nil {
		r.err = r.damaged(cause)
	}
}

// Err returns the first error.
func (r *Reader) Err() error { return r.err }

// read hands an entry to use, and then verifies its checksum.
func (r *Reader) read(name string, use func(entry io.Reader, size int64) error) {
	if r.err != nil {
		return
	}
	if err := r.tryRead(r.entries[name], use); err != nil {
		r.Fail(fmt.Errorf("%s: %w", name, err))
	}
}

func (r *Reader) tryRead(file *zip.File, use func(entry io.Reader, size int64) error) error {
	switch {
	case file == nil:
		return errors.New("it is missing")
	case file.Method != zip.Store:
		return errors.New("it is compressed")
	case file.UncompressedSize64 > uint64(r.size):
		return errors.New("it declares more bytes than the file has")
	}
	entry, err := file.Open()
	if err != nil {
		return err
	}
	if err = use(entry, int64(file.UncompressedSize64)); err == nil {
		_, err = io.Copy(io.Discard, entry)
	}
	return errors.Join(err, entry.Close())
}

func (r *Reader) bytes(name string) (contents []byte) {
	r.read(name, func(entry io.Reader, size int64) error {
		contents = make([]byte, size)
		_, err := io.ReadFull(entry, contents)
		return err
	})
	return contents
}

// Has reports whether the file holds an array.
func (r *Reader) Has(name string) bool { return slices.Contains(r.arrays, name) }

// Vector reads an array with one dimension, which must have the given length.
func (r *Reader) Vector(name string, length int) []float64 {
	values, _ := r.array(name, length)
	return values
}

// Matrix reads an array with two dimensions, which must have the given shape.
func (r *Reader) Matrix(name string, rows, columns int) linalg.Dense {
	values, shape := r.array(name, rows, columns)
	if r.err != nil {
		return linalg.Dense{}
	}
	return linalg.Of(int(shape[0]), int(shape[1]), values)
}

func (r *Reader) array(name string, want ...int) (values []float64, shape []int64) {
	r.read(name+arrayExtension, func(entry io.Reader, size int64) error {
		header, err := ndarray.ReadHeader(entry, size)
		if err != nil {
			return err
		}
		if header.Type.Kind != ndarray.Float || header.Type.Size != 8 || header.Fortran {
			return errors.New("it is not a row-major array of float64")
		}
		fits := func(got int64, want int) bool { return got == int64(want) || want == Any && got <= r.size }
		if shape = header.Shape; !slices.EqualFunc(shape, want, fits) {
			return fmt.Errorf("its shape %v does not suit the manifest", shape)
		}
		values, err = ndarray.Read[float64](entry, header)
		return err
	})
	return values, shape
}

package npz

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/klauspost/compress/flate"

	"github.com/ridge/ridge/internal/data"
	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/ndarray"
)

// An archive is a zip file of .npy arrays.
type archive struct {
	ctx    context.Context
	arrays map[string]*zip.File
}

func openArchive(ctx context.Context, file *io.SectionReader) (*archive, error) {
	reader, err := zip.NewReader(file, file.Size())
	if err != nil {
		return nil, fmt.Errorf("not an .npz archive, or one that is cut short (%w)", err)
	}
	reader.RegisterDecompressor(zip.Deflate, flate.NewReader)
	a, total := &archive{ctx: ctx, arrays: map[string]*zip.File{}}, 0.0
	for _, member := range reader.File {
		const bestRatio = 1032 // of DEFLATE
		if size := float64(member.UncompressedSize64); size > bestRatio*float64(file.Size()) {
			return nil, fmt.Errorf("the archive is damaged: %.80q declares %.0f bytes", member.Name, size)
		}
		a.arrays[strings.TrimSuffix(member.Name, ".npy")] = member
		total += float64(member.UncompressedSize64)
	}
	return a, data.CheckMemory(total)
}

// visit hands an array to use, which reads all of it.
func (a *archive) visit(name string, use func(io.Reader, ndarray.Header) error) error {
	member, ok := a.arrays[name]
	if !ok {
		return fmt.Errorf("the archive has no array %q, so it is not a sparse matrix from scipy.sparse.save_npz; save a dense array with numpy.save", name)
	}
	stream, err := member.Open()
	if err != nil {
		return fmt.Errorf("array %q: %w", name, err)
	}
	defer func() { _ = stream.Close() }() // it was only read
	header, err := ndarray.ReadHeader(stream, int64(member.UncompressedSize64))
	if err == nil {
		err = data.CheckMemory(8 * float64(header.Count()))
	}
	if err == nil {
		err = use(data.Cancellable(a.ctx, stream), header)
	}
	if err == nil {
		_, err = io.Copy(io.Discard, stream) // the checksum is tested at the end
	}
	if err != nil {
		return fmt.Errorf("array %q: %w", name, err)
	}
	return nil
}

// layout returns the name of the matrix's layout, such as "csr".
func (a *archive) layout() (name string, err error) {
	err = a.visit("format", func(r io.Reader, header ndarray.Header) error {
		if header.Count() != 1 {
			return errors.New("it is not one name")
		}
		names, err := ndarray.ReadTexts(r, header)
		name = strings.Join(names, "")
		return err
	})
	return name, err
}

func (a *archive) read[N ndarray.Number](name string, into *[]N) error {
	return a.visit(name, func(r io.Reader, header ndarray.Header) (err error) {
		*into, err = ndarray.Read[N](r, header)
		return err
	})
}

// readIndices is read for indices, which must not wrap around if they are stored in 64 bits.
func (a *archive) readIndices(name string, into *[]int32) error {
	return a.visit(name, func(r io.Reader, header ndarray.Header) (err error) {
		if header.Type.Kind != ndarray.Int && header.Type.Kind != ndarray.Uint {
			return errors.New("indices must be integers")
		}
		if header.Type.Size <= 4 {
			*into, err = ndarray.Read[int32](r, header)
			return err
		}
		wide, err := ndarray.Read[int64](r, header)
		*into = linalg.Make[int32](len(wide))
		for k, index := range wide {
			(*into)[k] = int32(min(max(index, -1), math.MaxInt32))
		}
		return err
	})
}

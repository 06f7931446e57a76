package npy

import (
	"io"
	"unsafe"

	"github.com/ridge/ridge/internal/data"
	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/ndarray"
	"github.com/ridge/ridge/internal/pass"
	"github.com/ridge/ridge/internal/simd"
)

// An array is the data.Grid of a file. It is read with pread into buffers that
// stay in cache: mapping the file is no faster, and turns truncation into a crash.
type array struct {
	file    *io.SectionReader
	header  ndarray.Header
	rows    int64
	columns int
}

func (a *array) Dims() (int64, int) { return a.rows, a.columns }

// index returns the position of element (i, j) in the order of storage.
func (a *array) index(i int64, j int) int64 {
	if a.header.Fortran {
		return int64(j)*a.rows + i
	}
	return i*int64(a.columns) + int64(j)
}

func (a *array) Reader(columns []int) data.GridReader {
	r := &reader{array: a, wanted: columns}
	switch {
	case a.header.Fortran && a.columns > 1:
		return r.transposed
	case data.IsRun(columns) && 2*len(columns) >= a.columns:
		return r.view
	}
	return r.gathered
}

// A reader reads some columns of an array, a block at a time.
type reader struct {
	*array
	wanted  []int
	raw     []byte    // elements before conversion
	stored  []float64 // elements in the order of the file
	numbers []float64 // the block, where it differs from stored
	// In Fortran order, stored is a panel of these rows of each wanted column.
	panelFirst, panelRows int64
}

// fill reads consecutive elements from (i, j) on.
func (r *reader) fill(dst []float64, i int64, j int) error {
	return ndarray.Fill(dst, r.header.Type, &r.raw, func(p []byte) error {
		_, err := r.file.ReadAt(p, r.header.Offset+r.index(i, j)*int64(r.header.Type.Size))
		return err
	})
}

// view reads whole rows, and gives the wanted run of columns in place.
func (r *reader) view(first int64, rows int, use func([]float64, int) error) error {
	r.stored = aligned(r.stored, rows*r.columns)
	if err := r.fill(r.stored, first, 0); err != nil {
		return err
	}
	return use(r.stored[r.wanted[0]:], r.columns)
}

// gathered reads a few whole rows at a time, and copies out the wanted columns.
func (r *reader) gathered(first int64, rows int, use func([]float64, int) error) error {
	width, step := len(r.wanted), max(1<<15/r.columns, 1)
	r.numbers = aligned(r.numbers, rows*width)
	for start := 0; start < rows; start += step {
		count := min(step, rows-start)
		r.stored = aligned(r.stored, count*r.columns)
		if err := r.fill(r.stored, first+int64(start), 0); err != nil {
			return err
		}
		for i := range count {
			from, to := r.stored[i*r.columns:], r.numbers[(start+i)*width:]
			for k, j := range r.wanted {
				to[k] = from[j]
			}
		}
	}
	return use(r.numbers, width)
}

// transposed reads an array in Fortran order. Each column takes a system call,
// so it reads a panel of several blocks at once.
func (r *reader) transposed(first int64, rows int, use func([]float64, int) error) error {
	const panelNumbers = 1 << 22
	width := len(r.wanted)
	if first < r.panelFirst || first+int64(rows) > r.panelFirst+r.panelRows {
		blocks := max(min(pass.PartRows(width)/2, panelNumbers/width)/rows, 1)
		count := int(min(int64(blocks*rows), r.rows-first))
		r.stored, r.panelRows = aligned(r.stored, count*width), 0
		for k, j := range r.wanted {
			if err := r.fill(r.stored[k*count:][:count], first, j); err != nil {
				return err
			}
		}
		r.panelFirst, r.panelRows = first, int64(count)
	}
	r.numbers = aligned(r.numbers, rows*width)
	simd.Transpose(r.numbers, width, r.stored[first-r.panelFirst:], int(r.panelRows), width, rows)
	return use(r.numbers, width)
}

// aligned returns count numbers that begin on a cache line, reusing buffer if it is large enough.
func aligned(buffer []float64, count int) []float64 {
	const line = 64
	if cap(buffer) < count {
		buffer = linalg.Make[float64](count + line/8)
		buffer = buffer[-uintptr(unsafe.Pointer(&buffer[0]))%line/8:]
	}
	return buffer[:count]
}

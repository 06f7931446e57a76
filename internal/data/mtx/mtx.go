// Package mtx reads NIST's Matrix Market exchange format. Importing it
// registers the format with package data.
package mtx

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/ridge/ridge/internal/data"
	"github.com/ridge/ridge/internal/data/lines"
	"github.com/ridge/ridge/internal/data/sparse"
	"github.com/ridge/ridge/internal/team"
)

const magic = "%%MatrixMarket"

func init() {
	data.Register(data.Format{Name: "Matrix Market", Extensions: []string{".mtx", ".mm"}, Magic: []string{magic}, Open: open})
}

func open(ctx context.Context, input *data.Input) (data.Table, error) {
	stream, err := input.Stream()
	if err != nil {
		return nil, err
	}
	table, err := load(ctx, input.Name, stream)
	return table, errors.Join(data.InFile(input.Name, err), stream.Close())
}

// A header is a file's first line and its line of sizes.
type header struct {
	coordinate    bool    // else an array, a column after another
	pattern       bool    // every entry is 1
	mirror        float64 // element (j, i) is this times (i, j); 0 for a general matrix
	rows, columns int
	entries       int64
	lines         int64 // up to the sizes
}

func readHeader(reader *bufio.Reader) (h header, err error) {
	for h.lines = 1; ; h.lines++ {
		raw, err := reader.ReadSlice('\n')
		if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, bufio.ErrBufferFull) {
			return h, err
		}
		switch line := strings.TrimSpace(string(raw)); {
		case h.lines == 1:
			if err := h.parseBanner(line); err != nil {
				return h, err
			}
		case errors.Is(err, bufio.ErrBufferFull):
			return h, fmt.Errorf("line %d is too long for a header", h.lines)
		case line != "" && line[0] != '%':
			return h, h.parseSizes(line)
		case errors.Is(err, io.EOF):
			return h, errors.New("the file is cut short before the matrix's size")
		}
	}
}

func (h *header) parseBanner(line string) error {
	words := strings.Fields(strings.ToLower(line))
	if len(words) != 5 || words[0] != strings.ToLower(magic) || words[1] != "matrix" {
		return fmt.Errorf("not a Matrix Market file, whose first line is like %q", magic+" matrix coordinate real general")
	}
	h.coordinate, h.pattern = words[2] == "coordinate", words[3] == "pattern"
	mirror, known := map[string]float64{"general": 0, "symmetric": 1, "hermitian": 1, "skew-symmetric": -1}[words[4]]
	isReal := slices.Contains([]string{"real", "double", "integer", "unsigned-integer"}, words[3])
	readable := h.coordinate && (isReal || h.pattern) || words[2] == "array" && isReal
	if h.mirror = mirror; !known || !readable {
		return fmt.Errorf("cannot read a matrix that is %.80q", strings.Join(words[2:], " "))
	}
	return nil
}

func (h *header) parseSizes(line string) error {
	var sizes []int64
	words := strings.Fields(line)
	for _, word := range words {
		if size, err := strconv.ParseInt(word, 10, 64); err == nil && size >= 0 {
			sizes = append(sizes, size)
		}
	}
	if len(sizes) != len(words) || h.coordinate && len(sizes) != 3 || !h.coordinate && len(sizes) != 2 {
		return fmt.Errorf("line %d: cannot read %.60q as the matrix's size", h.lines, line)
	}
	if err := data.CheckSparse(sizes[0], sizes[1], 0); err != nil {
		return err
	}
	h.rows, h.columns = int(sizes[0]), int(sizes[1])
	switch n := sizes[0]; {
	case h.rows == 0 || h.columns == 0:
		return errors.New("the matrix is empty")
	case h.mirror != 0 && h.rows != h.columns:
		return errors.New("a symmetric matrix must be square")
	case h.coordinate:
		h.entries = sizes[2]
	case h.mirror != 0:
		h.entries = n * (n + int64(h.mirror)) / 2 // a skew matrix leaves out its diagonal
	default:
		h.entries = n * sizes[1]
	}
	return nil
}

// entries is what some lines hold. An array has no indices.
type entries struct {
	count  int64
	i, j   []int32
	values []float64
}

// load takes memory only for the entries that it has read, whatever the header declares.
func load(ctx context.Context, name string, stream io.Reader) (data.Table, error) {
	reader := bufio.NewReaderSize(stream, 1<<16)
	h, err := readHeader(reader)
	if err != nil {
		return nil, err
	}
	var all []entries
	var count int64
	if err := lines.Parse(team.New(ctx, 0, nil), name, reader, h.lines+1, func() lines.Parser {
		e := new(entries)
		return lines.Parser{Line: func(line string) error { return e.parse(&h, line) }, Flush: func() error {
			count, all, *e = count+e.count, append(all, *e), entries{}
			return nil
		}}
	}); err != nil {
		return nil, err
	}
	if count != h.entries {
		return nil, fmt.Errorf("the header declares %d entries, but there are %d; the file is cut short or damaged", h.entries, count)
	}
	values := sparse.Join(all, func(e entries) []float64 { return e.values })
	if !h.coordinate {
		return data.NewGridTable(data.Schema{Name: name}, data.MatrixGrid(h.dense(values))), nil
	}
	i, j := sparse.Join(all, func(e entries) []int32 { return e.i }), sparse.Join(all, func(e entries) []int32 { return e.j })
	matrix, err := sparse.FromEntries(ctx, h.rows, h.columns, i, j, values)
	if err != nil {
		return nil, err
	}
	return data.NewSparseTable(data.Schema{Name: name}, matrix), nil
}

func (e *entries) parse(h *header, line string) (err error) {
	if line[0] == '%' {
		return nil
	}
	var at [2]int32
	var word string
	for axis, length := range [2]int{h.rows, h.columns} {
		if !h.coordinate {
			break
		}
		word, line = lines.Word(line)
		if at[axis], err = lines.Index(word, 1, length); err != nil {
			return err
		}
	}
	value := 1.0
	if !h.pattern {
		word, line = lines.Word(line)
		if value, err = lines.Number(word); err != nil {
			return err
		}
	}
	if line != "" {
		return fmt.Errorf("%.60q follows the entry", strings.TrimSpace(line))
	}
	e.count, e.values = e.count+1, append(e.values, value)
	if i, j := at[0]-1, at[1]-1; h.mirror != 0 && i != j {
		e.i, e.j, e.values = append(e.i, i, j), append(e.j, j, i), append(e.values, h.mirror*value)
	} else if h.coordinate {
		e.i, e.j = append(e.i, i), append(e.j, j)
	}
	return nil
}

// dense returns the matrix of an array's values, which for a symmetric one are its lower triangle.
func (h *header) dense(values []float64) *mat.Dense {
	if h.mirror == 0 {
		return mat.DenseCopyOf(mat.NewDense(h.columns, h.rows, values).T())
	}
	m := mat.NewDense(h.rows, h.columns, nil)
	for j := range h.columns {
		for i := j; i < h.rows; i++ {
			if i > j || h.mirror > 0 {
				m.Set(j, i, h.mirror*values[0])
				m.Set(i, j, values[0])
				values = values[1:]
			}
		}
	}
	return m
}

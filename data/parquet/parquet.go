// Package parquet reads and writes Apache Parquet files. Importing it registers
// the format with package data.
//
// Metadata, codecs and the rarer encodings are parquet-go's. Pages are decoded
// here, into buffers that are reused, so that a worker holds one page of each column.
package parquet

import (
	"context"
	"encoding/binary"
	"errors"
	"io"
	"iter"
	"slices"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/ridge/ridge/internal/data"
	"github.com/ridge/ridge/internal/data/columnar"
	"github.com/ridge/ridge/internal/data/pool"
	"github.com/ridge/ridge/internal/pass"
)

const magic = "PAR1"

func init() {
	data.Register(data.Format{
		Name: "Parquet", Extensions: []string{".parquet", ".pq", ".parq"}, Magic: []string{magic + "\x15"},
		Open: open, NewWriter: newWriter,
	})
}

type table struct {
	file       *io.SectionReader
	schema     data.Schema
	fields     []field        // one for each column
	unreadable map[int]string // what the columns hold that have no plain values
	groups     []rowGroup     // none is empty
}

// A rowGroup is the rows [first, end), with a chunk for each leaf of the schema.
type rowGroup struct {
	first, end int64
	chunks     []chunk
}

func open(_ context.Context, input *data.Input) (data.Table, error) {
	file, err := input.Section()
	if err != nil {
		return nil, err
	}
	t, err := newTable(input.Name, file)
	if err != nil {
		return nil, data.InFile(input.Name, err)
	}
	return t, nil
}

func newTable(name string, file *io.SectionReader) (*table, error) {
	t := &table{file: file, schema: data.Schema{Name: name, Counted: true}, unreadable: map[int]string{}}
	return t, columnar.Guard(func() error {
		metadata, err := readFooter(file)
		if err != nil {
			return err
		}
		leaves, err := t.describe(metadata.Schema)
		if err != nil {
			return err
		}
		for _, pair := range metadata.KeyValueMetadata {
			if pair.Key == "pandas" {
				t.schema.Aside = columnar.PandasIndex(pair.Value, t.schema.Columns)
			}
		}
		return t.listGroups(metadata.RowGroups, leaves)
	})
}

func readFooter(file *io.SectionReader) (*format.FileMetaData, error) {
	var end [8]byte
	room := file.Size() - int64(len(magic)+len(end))
	if room > 0 {
		if _, err := file.ReadAt(end[:], file.Size()-int64(len(end))); err != nil {
			return nil, err
		}
	}
	if string(end[4:]) == "PARE" {
		return nil, errors.New("the file is encrypted; save it without encryption")
	}
	size := int64(binary.LittleEndian.Uint32(end[:]))
	if string(end[4:]) != magic || size > room {
		return nil, errors.New("not a Parquet file, or one that is cut short")
	}
	footer := make([]byte, size)
	if _, err := file.ReadAt(footer, file.Size()-int64(len(end))-size); err != nil {
		return nil, err
	}
	metadata, _, err := decodeThrift[format.FileMetaData](footer)
	if err != nil {
		return nil, columnar.Damaged("its footer: %w", err)
	}
	return metadata, nil
}

// decodeThrift returns the structure that encoded begins with, and its length.
func decodeThrift[T format.FileMetaData | format.PageHeader](encoded []byte) (*T, int, error) {
	reader := boundedLists{new(thrift.CompactProtocol).NewReaderFromBytes(encoded), len(encoded)}
	value := new(T)
	err := thrift.NewDecoder(reader).Decode(value)
	return value, reader.BytesRead(), err
}

// boundedLists refuses a list that is longer than its bytes, before room is made for it.
type boundedLists struct {
	thrift.BytesReader
	size int
}

func (r boundedLists) ReadList() (thrift.List, error) {
	list, err := r.BytesReader.ReadList()
	if err == nil && int(list.Size) > r.size-r.BytesRead() {
		err = io.ErrUnexpectedEOF
	}
	return list, err
}

func (t *table) listGroups(groups []format.RowGroup, leaves int) error {
	const maxGroupRows = 1 << 40
	for _, group := range groups {
		if group.NumRows < 0 || group.NumRows > maxGroupRows || len(group.Columns) != leaves {
			return columnar.Damaged("a row group has %d rows and %d of %d columns", group.NumRows, len(group.Columns), leaves)
		}
		if group.NumRows == 0 {
			continue
		}
		g := rowGroup{first: t.schema.Rows, end: t.schema.Rows + group.NumRows, chunks: make([]chunk, leaves)}
		for leaf := range g.chunks {
			if group.Columns[leaf].FilePath != "" {
				return errors.New("the file holds only the metadata of other files; name those with a quoted glob")
			}
			g.chunks[leaf].describe(t.file, &group.Columns[leaf].MetaData, g.first, g.end)
		}
		t.groups, t.schema.Rows = append(t.groups, g), g.end
	}
	return nil
}

func (t *table) Schema() *data.Schema { return &t.schema }

func (t *table) Close() error { return nil }

func (t *table) Parts(ctx context.Context, request data.Request) iter.Seq2[data.Part, error] {
	return func(yield func(data.Part, error) bool) {
		if err := columnar.CheckReadable(&t.schema, request, t.unreadable); err != nil {
			yield(nil, err)
			return
		}
		readers := pool.Pool[*columnar.Reader]{New: func() *columnar.Reader {
			shared := new(workspace)
			return columnar.NewReader(&t.schema, request, func(column int) columnar.Cursor {
				return (&cursor{table: t, field: t.fields[column], shared: shared}).seek
			})
		}}
		for first, end := range t.partition(slices.Concat(request.Numbers, request.Texts)) {
			part := func(use func(*data.Block) error) error {
				reader := readers.Get()
				defer readers.Put(reader)
				return reader.Read(first, end, use)
			}
			if err := ctx.Err(); !yield(part, err) || err != nil {
				return
			}
		}
	}
}

// partition lists the parts, as rows [first, end). Small row groups share a
// part. A large one is cut where pages of its largest column begin, so that few
// pages are decoded for two parts.
func (t *table) partition(columns []int) iter.Seq2[int64, int64] {
	const parts, largest = 16, 1 << 18
	target := max(min(t.schema.Rows/parts, largest), int64(pass.PartRows(len(columns))))
	return func(yield func(first, end int64) bool) {
		first := int64(0)
		for g := range t.groups {
			group := &t.groups[g]
			for _, cut := range append(t.cuts(group, columns, target), group.end) {
				if cut-first >= target || cut == t.schema.Rows {
					if !yield(first, cut) {
						return
					}
					first = cut
				}
			}
		}
	}
}

// cuts returns the rows inside a group at which a part may end.
func (t *table) cuts(group *rowGroup, columns []int, target int64) (rows []int64) {
	if len(columns) == 0 || group.end-group.first < 2*target {
		return nil
	}
	chunkOf := func(column int) *chunk { return &group.chunks[t.fields[column].leaf] }
	largest := chunkOf(columns[0])
	for _, column := range columns {
		if chunkOf(column).bytes > largest.bytes {
			largest = chunkOf(column)
		}
	}
	directory, _ := largest.directory() // a fault is reported by the part that meets it
	before := group.first
	for _, page := range directory.pages {
		// Parts merge in order, so a worker that took a short remnant would only wait.
		if page.first > group.first && 2*(group.end-page.first) >= max(target, page.first-before) {
			rows = append(rows, page.first)
		}
		before = page.first
	}
	return rows
}

package arrow

import (
	"bufio"
	"context"
	"errors"
	"runtime"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/ridge/ridge/internal/data"
	"github.com/ridge/ridge/internal/data/columnar"
	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/team"
)

// A source is one reading of the record batches of a file or a stream.
type source struct {
	schema  *arrow.Schema
	rows    int64 // as in data.Schema
	counted bool
	ready   []arrow.RecordBatch // read but not yet asked for
	// more reads some batches, or none at the end.
	more     func(ctx context.Context) ([]arrow.RecordBatch, error)
	close    func() error
	unmarked bool // a stream ended without the marker that says so
}

func openSource(input *data.Input) (s *source, err error) {
	head, err := input.Head(len(fileMagic))
	if err != nil {
		return nil, err
	}
	switch text := string(head); {
	case text == fileMagic:
		err = columnar.Guard(func() error { s, err = openFile(input); return err })
	case strings.HasPrefix(text, streamMagic):
		err = columnar.Guard(func() error { s, err = openStream(input); return err })
	case strings.HasPrefix(text, "FEA1"):
		err = errors.New("the file is in the obsolete version 1 of Feather; save it in version 2")
	default:
		err = errors.New("not an Arrow file or stream")
	}
	return s, err
}

// read returns the next batch, or nil at the end.
func (s *source) read(ctx context.Context) (record arrow.RecordBatch, err error) {
	if len(s.ready) == 0 {
		if s.ready, err = s.more(ctx); err != nil || len(s.ready) == 0 {
			return nil, err
		}
	}
	record, s.ready[0], s.ready = s.ready[0], nil, s.ready[1:]
	return record, nil
}

// damaged explains an error in decoding, if there is one.
func damaged(err error) error {
	if err == nil {
		return nil
	}
	return columnar.Damaged("%w", err)
}

func openFile(input *data.Input) (*source, error) {
	file, err := input.Section()
	if err != nil {
		return nil, err
	}
	rows, err := checkFile(file)
	if err != nil {
		return nil, damaged(err)
	}
	newReader := func() (*ipc.FileReader, error) {
		reader, err := ipc.NewFileReader(file, ipc.WithFooterOffset(file.Size()), ipc.WithAllocator(allocator{file.Size}), ipc.WithBodySizeLimit(file.Size()))
		return reader, damaged(err)
	}
	// Each worker has a reader, as one is not safe for concurrent use where there are dictionaries.
	readers := make([]*ipc.FileReader, runtime.GOMAXPROCS(0))
	if readers[0], err = newReader(); err != nil {
		return nil, err
	}
	// Batches of ordinary size are read, and decompressed, a few at once.
	const aheadBytes = 1 << 26
	count, next := readers[0].NumRecords(), 0
	ahead := int(min(aheadBytes/(file.Size()/int64(max(count, 1))+1)+1, int64(2*len(readers))))
	s := &source{schema: readers[0].Schema(), close: readers[0].Close, rows: rows, counted: true}
	s.more = func(ctx context.Context) ([]arrow.RecordBatch, error) {
		records := make([]arrow.RecordBatch, min(ahead, count-next))
		defer func() { next += len(records) }()
		return records, team.New(ctx, len(readers), nil).Try(len(records), func(worker, i int) error {
			return columnar.Guard(func() (err error) {
				if readers[worker] == nil {
					if readers[worker], err = newReader(); err != nil {
						return err
					}
				}
				records[i], err = readers[worker].RecordBatchAt(next + i)
				return damaged(err)
			})
		})
	}
	return s, nil
}

func openStream(input *data.Input) (*source, error) {
	stream, err := input.Stream()
	if err != nil {
		return nil, err
	}
	checked := &checkedStream{reader: bufio.NewReaderSize(stream, 1<<16)}
	memory := allocator{func() int64 { return checked.bytes }}
	reader, err := ipc.NewReader(checked, ipc.WithAllocator(memory), ipc.WithBodySizeLimit(input.Size()))
	if err != nil {
		return nil, errors.Join(damaged(err), stream.Close())
	}
	s := &source{schema: reader.Schema(), close: stream.Close}
	s.more = func(ctx context.Context) ([]arrow.RecordBatch, error) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if !reader.Next() {
			s.unmarked = checked.unmarked
			return nil, damaged(reader.Err())
		}
		reader.RecordBatch().Retain()
		return []arrow.RecordBatch{reader.RecordBatch()}, nil
	}
	schemaBytes := checked.bytes
	if s.ready, err = s.more(context.Background()); err != nil {
		return nil, errors.Join(err, stream.Close())
	}
	if len(s.ready) > 0 && input.Size() > 0 {
		s.rows = int64(float64(s.ready[0].NumRows()) * float64(input.Size()-schemaBytes) / float64(checked.bytes-schemaBytes))
	}
	return s, nil
}

// An allocator refuses a size that the input or the machine cannot hold, in the
// only way that the library allows: by a panic, which columnar.Guard makes an error.
type allocator struct{ inputBytes func() int64 }

func (a allocator) Allocate(size int) []byte {
	const bestRatio = 1 << 15 // of Zstandard
	if int64(size)/bestRatio > a.inputBytes() {
		panic("a buffer is larger than its compressed bytes can be")
	}
	if err := data.CheckMemory(float64(size)); err != nil {
		panic(err)
	}
	return linalg.Make[byte](size)
}

func (a allocator) Reallocate(size int, old []byte) []byte {
	grown := a.Allocate(size)
	copy(grown, old)
	return grown
}

func (allocator) Free([]byte) {}

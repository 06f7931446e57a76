package parquet

import (
	"io"
	"sync"

	"github.com/parquet-go/parquet-go/format"

	"github.com/ridge/ridge/internal/data/columnar"
	"github.com/ridge/ridge/internal/data/pool"
)

// The limits on a page. Writers aim at 1 MB.
const (
	maxPageBytes  = 1 << 30
	maxPageValues = 1 << 27
)

// A chunk is one column of a row group.
type chunk struct {
	bytes     int64
	codec     format.CompressionCodec
	directory func() (directory, error) // read when first needed
}

// A directory says where a chunk's pages are.
type directory struct {
	dictionary *page // nil without one
	pages      []page
}

// A page is what its header says.
type page struct {
	offset       int64 // of the body
	stored, size int   // the body's bytes in the file, and once decompressed
	checksum     uint32
	encoding     format.Encoding
	first        int64 // row
	count        int   // of rows, or of a dictionary's entries
	// In version 2 the levels come first, with their length in the header, and are never compressed.
	version2, uncompressed bool
	levelBytes             int
	repetitionBytes        int // of them, which some writers fill even for a flat column
	levelEncoding          format.Encoding
}

// describe readies the chunk that holds the rows [first, end).
func (c *chunk) describe(file *io.SectionReader, metadata *format.ColumnMetaData, first, end int64) {
	start := metadata.DataPageOffset
	if offset := metadata.DictionaryPageOffset; offset > 0 && offset < start {
		start = offset
	}
	c.bytes, c.codec = metadata.TotalCompressedSize, metadata.Codec
	c.directory = sync.OnceValues(func() (d directory, err error) {
		err = columnar.Guard(func() error { return d.read(file, start, first, end) })
		return d, err
	})
}

// read walks the headers from offset until the pages hold the rows [row, end).
func (d *directory) read(file *io.SectionReader, offset, row, end int64) error {
	var buffer []byte
	for row < end {
		header, length, err := readHeader(file, offset, &buffer)
		if err != nil {
			return err
		}
		p := newPage(header, offset+int64(length), row)
		offset = p.offset + int64(p.stored)
		if min(p.count, p.repetitionBytes, p.levelBytes-p.repetitionBytes) < 0 || offset > file.Size() || p.levelBytes > min(p.size, p.stored) {
			return columnar.Damaged("a page has impossible sizes")
		}
		if p.size > maxPageBytes || p.count > maxPageValues {
			return columnar.Damaged("a page of %d values in %d bytes is past the limits of %d and %d", p.count, p.size, maxPageValues, maxPageBytes)
		}
		if header.Type == format.DictionaryPage {
			d.dictionary = &p
		} else if p.count > 0 {
			d.pages, row = append(d.pages, p), row+int64(p.count)
		}
	}
	if row > end {
		d.pages = nil
		return columnar.Damaged("the pages hold more rows than their row group")
	}
	return nil
}

// readHeader reads a page's header, whose length is known only once it is decoded.
func readHeader(file *io.SectionReader, offset int64, buffer *[]byte) (*format.PageHeader, int, error) {
	const usual, largest = 1 << 8, 1 << 24
	left := file.Size() - offset
	if offset < int64(len(magic)) || left <= 0 {
		return nil, 0, columnar.Damaged("a page lies outside it")
	}
	for size := int64(usual); ; size *= 16 {
		*buffer = pool.Resized(*buffer, int(min(size, left)))
		if _, err := file.ReadAt(*buffer, offset); err != nil {
			return nil, 0, err
		}
		header, length, err := decodeThrift[format.PageHeader](*buffer)
		if err == nil {
			return header, length, nil
		}
		if size >= min(largest, left) {
			return nil, 0, columnar.Damaged("a page's header: %w", err)
		}
	}
}

func newPage(header *format.PageHeader, offset, first int64) page {
	p := page{
		offset: offset, first: first, checksum: uint32(header.CRC),
		stored: int(header.CompressedPageSize), size: int(header.UncompressedPageSize),
	}
	switch header.Type {
	case format.DictionaryPage:
		p.count = int(header.DictionaryPageHeader.V.NumValues)
	case format.DataPage:
		h := &header.DataPageHeader.V
		p.count, p.encoding, p.levelEncoding = int(h.NumValues), h.Encoding, h.DefinitionLevelEncoding
	case format.DataPageV2:
		h := &header.DataPageHeaderV2.V
		p.count, p.encoding, p.levelEncoding = int(h.NumValues), h.Encoding, format.RLE
		p.version2, p.uncompressed = true, h.IsCompressed.Valid && !h.IsCompressed.V
		p.repetitionBytes = int(h.RepetitionLevelsByteLength)
		p.levelBytes = p.repetitionBytes + int(h.DefinitionLevelsByteLength)
	}
	return p
}

package data

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

// A compression is recognised by its first bytes, whatever the file's name.
type compression struct {
	name, extension, magic string
	newReader              func(io.Reader) (io.ReadCloser, error)
}

var compressions = []compression{
	{"gzip", ".gz", "\x1f\x8b\x08", func(r io.Reader) (io.ReadCloser, error) {
		return gzip.NewReader(bufio.NewReaderSize(r, 1<<16))
	}},
	{"Zstandard", ".zst", "\x28\xb5\x2f\xfd", func(r io.Reader) (io.ReadCloser, error) {
		// One decoder reads only when asked, so it leaves a pipe alone once it is closed.
		// The largest window is that of zstd --long=31.
		decoder, err := zstd.NewReader(r, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(1<<31))
		if err != nil {
			return nil, err
		}
		return decoder.IOReadCloser(), nil
	}},
}

func compressionOf(head []byte) *compression {
	for i, c := range compressions {
		if bytes.HasPrefix(head, []byte(c.magic)) {
			return &compressions[i]
		}
	}
	return nil
}

func (c *compression) open(file string, raw io.Reader) (io.ReadCloser, error) {
	stream := decompressed{file: file, format: c.name}
	var err error
	if stream.reader, err = c.newReader(raw); err != nil {
		return nil, stream.explain(err)
	}
	return stream, nil
}

// decompressed names the file in a decompressor's errors.
type decompressed struct {
	reader       io.ReadCloser
	file, format string
}

func (d decompressed) Read(p []byte) (int, error) {
	n, err := d.reader.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = d.explain(err)
	}
	return n, err
}

// Close frees the decompressor, whose only errors are those that Read has given.
func (d decompressed) Close() error {
	_ = d.reader.Close()
	return nil
}

func (d decompressed) explain(err error) error {
	var explained *Error
	if errors.As(err, &explained) || errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return &Error{File: d.file, Cause: fmt.Sprintf("the %s data is truncated or damaged (%v)", d.format, err)}
}

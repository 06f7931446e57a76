// Package csv reads and writes text tables. Importing it registers them with
// data.File, as the format of any file that no other format claims.
package csv

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/ridge/ridge/internal/data"
	"github.com/ridge/ridge/internal/data/delimited"
)

func init() {
	data.Register(data.Format{
		Name:       "text",
		Extensions: []string{".csv", ".tsv", ".txt"},
		Takes:      data.OptionNA | data.OptionDecimal | data.OptionDateOrder | data.OptionEncoding,
		Open:       open,
		NewWriter:  newWriter,
	})
}

func open(ctx context.Context, input *data.Input) (data.Table, error) {
	decoder, err := decoderOf(input.Options.Encoding)
	if err != nil {
		return nil, err
	}
	head, err := input.Head(8)
	if err != nil {
		return nil, err
	}
	text := delimited.Text{Name: input.Name, Options: input.Options, Repeatable: input.Repeatable()}
	// Text that decoding would leave as it is, but for a byte order mark, is not copied through it.
	decoded, _, err := transform.Bytes(decoder(), head)
	if err != nil || input.Options.Encoding != "" || !bytes.HasSuffix(head, decoded) {
		text.Stream = filtered(input, func(raw io.Reader) (io.Reader, error) {
			return transform.NewReader(bufio.NewReaderSize(raw, 1<<16), decoder()), nil
		})
		return delimited.Open(ctx, text)
	}
	mark := int64(len(head) - len(decoded))
	text.Stream = filtered(input, func(raw io.Reader) (io.Reader, error) {
		_, err := io.CopyN(io.Discard, raw, mark)
		return raw, err
	})
	if input.Size() >= 0 {
		file, err := input.Section()
		if err != nil {
			return nil, err
		}
		text.Section = io.NewSectionReader(file, mark, file.Size()-mark)
	}
	return delimited.Open(ctx, text)
}

// filtered returns a maker of streams that read the input through a filter.
func filtered(input *data.Input, filter func(io.Reader) (io.Reader, error)) func() (io.ReadCloser, error) {
	return func() (io.ReadCloser, error) {
		raw, err := input.Stream()
		if err != nil {
			return nil, err
		}
		reader, err := filter(raw)
		if err != nil {
			return nil, errors.Join(err, raw.Close())
		}
		return struct {
			io.Reader
			io.Closer
		}{reader, raw}, nil
	}
}

// decoderOf returns a maker of decoders for the named encoding. UTF-8 passes
// through untouched, so that the table can name the line of any stray byte.
func decoderOf(name string) (func() transform.Transformer, error) {
	encoding, err := htmlindex.Get(strings.Replace(strings.ToLower(name), "latin-", "latin", 1))
	if name == "" || encoding == unicode.UTF8 {
		return func() transform.Transformer { return unicode.BOMOverride(transform.Nop) }, nil
	}
	if err != nil {
		return nil, &data.OptionError{Flag: "--encoding", Cause: fmt.Sprintf("must name an encoding such as windows-1252, utf-16le or shift_jis, not %q", name)}
	}
	return func() transform.Transformer { return unicode.BOMOverride(encoding.NewDecoder()) }, nil
}

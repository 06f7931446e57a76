// Package csv reads and writes text tables. Importing it registers them with
// data.File, as the format of any file that no other format claims.
package csv

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/ridge/ridge/data"
	"github.com/ridge/ridge/data/internal/delimited"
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
	// Text that decoding would leave as it is, but for a byte order mark, is not copied through it.
	head, err := input.Head(8)
	if err != nil {
		return nil, err
	}
	decoded, _, err := transform.Bytes(decoder(), head)
	unchanged := err == nil && input.Options.Encoding == "" && bytes.HasSuffix(head, decoded)
	stream := func() (io.ReadCloser, error) {
		raw, err := input.Stream()
		if err != nil {
			return nil, err
		}
		if unchanged {
			_, err = io.CopyN(io.Discard, raw, int64(len(head)-len(decoded)))
			return raw, err
		}
		return struct {
			io.Reader
			io.Closer
		}{transform.NewReader(bufio.NewReaderSize(raw, 1<<16), decoder()), raw}, nil
	}
	return delimited.Open(ctx, delimited.Text{
		Name: input.Name, Options: input.Options, Stream: stream, Repeatable: input.Repeatable(), Size: input.Size(),
	})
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

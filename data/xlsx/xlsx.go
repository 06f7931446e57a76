// Package xlsx reads and writes Excel workbooks. Importing it registers them with data.File.
//
// A sheet is read by the rules for text tables, except that its numbers and
// dates are the values stored, however they are displayed.
package xlsx

import (
	"bytes"
	"context"
	"io"

	"github.com/ridge/ridge/internal/data"
	"github.com/ridge/ridge/internal/data/delimited"
)

const (
	zipMagic = "PK\x03\x04"
	// compoundMagic begins an .xls file, and a workbook that needs a password.
	compoundMagic = "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
)

func init() {
	data.Register(data.Format{
		Name:       "Excel workbook",
		Extensions: []string{".xlsx", ".xlsm"},
		Magic:      []string{zipMagic, compoundMagic},
		Takes:      data.OptionNA | data.OptionDecimal | data.OptionDateOrder | data.OptionSheet,
		Open:       open,
		NewWriter:  newWriter,
	})
}

func open(ctx context.Context, input *data.Input) (data.Table, error) {
	text, err := readSheet(ctx, input)
	if err != nil {
		return nil, data.InFile(input.Name, err)
	}
	return delimited.Open(ctx, delimited.Text{
		Name: input.Name, Options: input.Options, Sheet: true, Repeatable: true,
		Section: io.NewSectionReader(bytes.NewReader(text), 0, int64(len(text))),
		Stream:  func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(text)), nil },
	})
}

package csv

import (
	"io"
	"math"
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"

	"github.com/ridge/ridge/internal/data"
)

// A tableWriter writes text as RFC 4180 describes, but with line feeds, and with tabs in a .tsv file.
type tableWriter struct {
	stream    io.Writer
	separator byte
	columns   []data.Column
	places    []int
	header    []byte // nil once it is written
}

func newWriter(output data.Output) (data.Writer, error) {
	w := &tableWriter{stream: output.Stream, separator: ',', columns: output.Columns, places: output.Places()}
	if output.Extension == ".tsv" {
		w.separator = '\t'
	}
	for j, column := range w.columns {
		if j > 0 {
			w.header = append(w.header, w.separator)
		}
		w.header = append(w.header, textCell(column.Name)...)
	}
	w.header = append(w.header, '\n')
	return w, nil
}

func (w *tableWriter) NewBatch() data.Batch { return &rowBatch{writer: w} }

func (w *tableWriter) Close() error { return w.write(nil) }

// write holds the header back until there are rows, so that work which fails at once prints nothing.
func (w *tableWriter) write(rows []byte) error {
	if w.header != nil {
		rows, w.header = append(w.header, rows...), nil
	}
	if len(rows) == 0 {
		return nil
	}
	_, err := w.stream.Write(rows)
	return err
}

// A rowBatch is rows that are ready to be written.
type rowBatch struct {
	writer *tableWriter
	text   []byte
}

func (b *rowBatch) Add(block *data.Block) error {
	w, text := b.writer, b.text
	for i := range block.Rows {
		start := len(text)
		for j, place := range w.places {
			if j > 0 {
				text = append(text, w.separator)
			}
			if w.columns[j].Kind == data.Text {
				text = append(text, textCell(block.Texts[place].At(i))...)
			} else if number := block.Numbers[i*block.Stride+place]; !math.IsNaN(number) {
				text = data.AppendNumber(text, number)
			}
		}
		if len(text) == start {
			text = append(text, `""`...) // readers skip a blank line
		}
		text = append(text, '\n')
	}
	b.text = text
	return nil
}

func (b *rowBatch) Flush() error {
	defer func() { b.text = b.text[:0] }()
	return b.writer.write(b.text)
}

// textCell returns the cell that holds a text, and that a spreadsheet shows as text.
func textCell(text string) string {
	if looksLikeFormula(text) {
		text = "'" + text
	}
	if strings.ContainsAny(text, "\",;\t\r\n") {
		return `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
	}
	return text
}

// signedLabel matches text that begins with a sign but has nothing to compute:
// signs alone, a number, or words. cellReference matches those words that name a cell.
var (
	signedLabel = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^([-+/]+|[-+][\d.,]+[eE][-+]\d+|[-+][\pL\pN_ .,%]*)$`)
	})
	cellReference = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[-+] *[a-zA-Z]{1,3}\d+ *$`) })
)

func looksLikeFormula(text string) bool {
	// Spreadsheets may skip what is invisible, and in East Asia they take ＝ for =.
	text = strings.TrimLeftFunc(text, func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) })
	if first, _ := utf8.DecodeRuneInString(text); first >= utf8.RuneSelf {
		text = width.Fold.String(text)
	}
	if len(text) < 2 {
		return false
	}
	switch text[0] {
	case '=', '@':
		return true
	case '+', '-':
		return !signedLabel().MatchString(text) || cellReference().MatchString(text)
	}
	return false
}

// Package lines reads the text formats whose lines hold words between spaces:
// svmlight, Matrix Market and PLINK's lists.
package lines

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"math"
	"strconv"
	"strings"
	"unsafe"

	"github.com/ridge/ridge/internal/data"
	"github.com/ridge/ridge/internal/pass"
	"github.com/ridge/ridge/internal/team"
)

const (
	pieceBytes   = 1 << 20
	maxLineBytes = 1 << 28
)

// A Parser gathers what some lines hold. Several parse at the same time.
type Parser struct {
	// Line takes in a line that is not blank. Its error is reported with the line's number.
	Line func(line string) error
	// Flush hands on what was gathered, in the order of the file. It may be nil.
	Flush func() error
}

// A piece is whole lines, of which the first has the given number.
type piece struct {
	text string
	line int64
}

// Parse reads a stream, whose first line has the given number, with a team of parsers.
func Parse(t team.Team, name string, stream io.Reader, firstLine int64, newParser func() Parser) error {
	return data.InFile(name, pass.Run(t, pieces(stream, firstLine), func() pass.Reducer[piece] {
		parser := newParser()
		return pass.Reducer[piece]{Flush: parser.Flush, Add: func(p piece) error {
			for line := range strings.Lines(p.text) {
				if line = strings.TrimSpace(line); line != "" {
					if err := parser.Line(line); err != nil {
						return &data.Error{File: name, Line: p.line, Cause: err.Error()}
					}
				}
				p.line++
			}
			return nil
		}}
	}))
}

// Each is Parse for a serial visit of every line in order.
func Each(ctx context.Context, name string, stream io.Reader, visit func(line string) error) error {
	return Parse(team.New(ctx, 1, nil), name, stream, 1, func() Parser { return Parser{Line: visit} })
}

func pieces(stream io.Reader, line int64) iter.Seq2[pass.Part[piece], error] {
	return func(yield func(pass.Part[piece], error) bool) {
		var rest []byte // the start of a line
		for size, ended := 1<<14, false; !ended; size = min(4*size, pieceBytes) {
			if len(rest) > maxLineBytes {
				yield(nil, fmt.Errorf("line %d is longer than the limit of %d bytes", line, maxLineBytes))
				return
			}
			text := make([]byte, 2*len(rest)+size)
			n, err := fill(stream, text, copy(text, rest))
			if ended = errors.Is(err, io.EOF); err != nil && !ended {
				yield(nil, err)
				return
			}
			end := n
			if !ended {
				end = bytes.LastIndexByte(text, '\n') + 1
			}
			p := piece{unsafe.String(&text[0], end), line}
			if line == 1 {
				p.text = strings.TrimPrefix(p.text, "\uFEFF")
			}
			rest, line = text[end:n], line+int64(strings.Count(p.text, "\n"))
			if !yield(func(use func(piece) error) error { return use(p) }, nil) {
				return
			}
		}
	}
}

// fill reads into buffer[n:] until it is full or the stream fails or ends.
func fill(stream io.Reader, buffer []byte, n int) (_ int, err error) {
	for n < len(buffer) && err == nil {
		var more int
		more, err = stream.Read(buffer[n:])
		n += more
	}
	return n, err
}

// Word returns a line's first word, which is empty if there is none, and the rest of the line.
func Word(line string) (word, rest string) {
	start := 0
	for start < len(line) && (line[start] == ' ' || line[start] == '\t') {
		start++
	}
	end := start
	for end < len(line) && line[end] != ' ' && line[end] != '\t' {
		end++
	}
	return line[start:end], line[end:]
}

// Number reads a word as a finite number or NaN.
func Number(word string) (float64, error) {
	number, err := strconv.ParseFloat(word, 64)
	if err != nil || math.IsInf(number, 0) {
		return 0, fmt.Errorf("cannot read %.60q as a finite number", word)
	}
	return number, nil
}

// Index reads a word as a whole number in [lowest, highest].
func Index(word string, lowest, highest int) (int32, error) {
	index, err := strconv.Atoi(word)
	if err != nil || index < lowest || index > highest {
		return 0, fmt.Errorf("%.60q is not an index from %d to %d", word, lowest, highest)
	}
	return int32(index), nil
}

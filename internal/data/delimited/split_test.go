package delimited

import (
	"encoding/csv"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"testing"
)

// splitRows returns each row that is not blank, with its line, by chunks of the given size.
// It also returns where the chunks begin.
func splitRows(t *testing.T, text string, d dialect, size int, relayed bool) (rows []string, offsets []int64, err error) {
	s := newSplitter("t", strings.NewReader(text), d, size)
	legs := s.legs()
	if relayed {
		legs = s.relay(io.NewSectionReader(strings.NewReader(text), 0, int64(len(text))))
	}
	for run := range legs {
		c, err := run().chunk, run().err
		if err != nil {
			return nil, nil, err
		}
		if c == nil {
			continue
		}
		offsets = append(offsets, c.offset)
		if c.first != int64(len(rows)) {
			t.Fatalf("a chunk after %d rows begins at %d", len(rows), c.first)
		}
		for row := range c.rowEnds {
			if c.isBlank(row) {
				continue
			}
			cells := c.cells(row, longestRow)
			if len(cells) != c.width(row) {
				t.Fatalf("a row of %d cells has the width %d", len(cells), c.width(row))
			}
			rows = append(rows, strings.ReplaceAll(fmt.Sprintf("%d %q", c.lineOf(row), cells), `\r\n`, `\n`))
		}
		c.release()
	}
	return rows, offsets, nil
}

// standardRows is splitRows by encoding/csv, for text that follows RFC 4180.
func standardRows(text string) (rows []string, ok bool) {
	reader := csv.NewReader(strings.NewReader(text))
	reader.FieldsPerRecord = -1
	for {
		cells, err := reader.Read()
		if err != nil {
			return rows, err == io.EOF && !strings.Contains(strings.ReplaceAll(text, "\r\n", ""), "\r")
		}
		if strings.Trim(strings.Join(cells, ""), ", \t\r\n\x00\x1a\"") == "" {
			continue
		}
		for i, text := range cells {
			cells[i] = string(content([]byte(`"` + strings.ReplaceAll(text, `"`, `""`) + `"`)))
		}
		line, _ := reader.FieldPos(0)
		rows = append(rows, strings.ReplaceAll(fmt.Sprintf("%d %q", line, cells), `\r\n`, `\n`))
	}
}

func checkSplit(t *testing.T, text string) {
	for _, d := range []dialect{',', spaces} {
		whole, _, wholeErr := splitRows(t, text, d, len(text)+1, false)
		pieces, offsets, err := splitRows(t, text, d, 37, false)
		if streamed, relayed := fmt.Sprint(pieces, offsets, err), fmt.Sprint(splitRows(t, text, d, 37, true)); relayed != streamed {
			t.Fatalf("%q in a relay is %v; as a stream it is %v", text, relayed, streamed)
		}
		if fmt.Sprint(err) != fmt.Sprint(wholeErr) || err == nil && fmt.Sprint(pieces) != fmt.Sprint(whole) {
			t.Fatalf("%q in pieces is %v, %v; whole it is %v, %v", text, pieces, err, whole, wholeErr)
		}
		if want, ok := standardRows(text); ok && d == ',' && (err != nil || fmt.Sprint(whole) != fmt.Sprint(want)) {
			t.Fatalf("%q is %v, %v; want %v", text, whole, err, want)
		}
	}
}

func TestSplitAgreesWithEncodingCSV(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	cells := []string{"", "1", "-2.5", "a b", `"a,b"`, `"""a"""`, "\"a\nb\"", "\"\r\n\"", `""`, strings.Repeat("x", 61), `5"`, ` "a,"`, `"`, "\r"}
	for trial := range 1500 {
		var text strings.Builder
		for range random.IntN(60) {
			// Half of the trials keep to the standard.
			text.WriteString(cells[random.IntN(len(cells)-trial%2*4)] + []string{",", ",", ",", "\n", "\r\n"}[random.IntN(5)])
		}
		checkSplit(t, text.String())
	}
}

func FuzzSplit(f *testing.F) {
	f.Add("a,\"b\"\"\r\nc\",d\r\n\n" + strings.Repeat("12345,", 11) + "\"x\" y\"\r")
	f.Fuzz(checkSplit)
}

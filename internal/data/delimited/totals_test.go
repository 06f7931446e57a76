package delimited

import (
	"strings"
	"testing"
)

func TestAFooterIsLeftOutWhereverChunksEnd(t *testing.T) {
	const rows = "Total,1\nx,2\nAverage,3\ny,4\n"
	for size := 1; size < 90; size++ {
		s := newSplitter("t", strings.NewReader(rows+"Total,10\nMean,2.5\n\nSource: a survey\nGrand total,10\n"), ',', size)
		s.totals = &totals{typed: []bool{false, true}}
		for !s.ended {
			if _, err := s.next(); err != nil {
				t.Fatal(err)
			}
		}
		if s.rows != 4 || s.totalsLine != 5 || !s.underTotals {
			t.Errorf("chunks of %d bytes: %+v", size, s.progress)
		}
	}
}

package svmlight

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ridge/ridge/internal/data"
	"github.com/ridge/ridge/internal/data/datatest"
)

const sample = "# a comment\n+1 qid:3 3:2.5\t1:-1 # note\r\n\n-2\n0.5 2:4e0"

func file(t *testing.T, contents string, indexing data.Indexing) data.Source {
	return data.FileWith(datatest.Write(t, "d.svm", contents), data.Options{Indexing: indexing})
}

func TestRead(t *testing.T) {
	source := file(t, sample, data.Indexing{})
	datatest.ExpectNumbers(t, source, []float64{-1, 0, 0}, []float64{0, 0, 4}, []float64{2.5, 0, 0}, []float64{1, -2, 0.5})
	if schema := datatest.Open(t, source).Schema(); schema.Columns[0].Name != "x1" || schema.Columns[schema.Targets[0]].Name != "y" {
		t.Errorf("schema %+v", schema)
	}
}

func TestPredictionsFollowTheTrainingFile(t *testing.T) {
	indexingOf := func(contents string) data.Indexing {
		return datatest.Open(t, file(t, contents, data.Indexing{})).Schema().Indexing
	}
	// The new file has neither index 0 nor the last column.
	datatest.ExpectNumbers(t, file(t, "9 1:7", indexingOf("1 0:1 2:1")), []float64{0}, []float64{7}, []float64{0}, []float64{9})
	// Its index 0 is a column that training never saw, and must not shift the others.
	datatest.ExpectNumbers(t, file(t, "9 0:5 1:7", indexingOf("1 2:1")), []float64{7}, []float64{0}, []float64{5}, []float64{9})
}

func TestManyPieces(t *testing.T) {
	var text strings.Builder
	want := make([]float64, 20_000)
	for i := range want {
		want[i] = float64(i)
		fmt.Fprintf(&text, "%d 1:%d\n", i, i)
	}
	datatest.ExpectNumbers(t, file(t, text.String(), data.Indexing{}), want, want)
	datatest.ExpectError(t, datatest.Try(file(t, text.String()+"1 1:x", data.Indexing{})), "d.svm:20001", `"x"`)
}

func TestRefusals(t *testing.T) {
	for contents, cause := range map[string]string{
		"": "no rows", "1,2 1:1": "one target", "1 2": "index:value", "1 2:": "number", "1 -1:1": "index",
		"1 99999999999:1": "index", "1 2:1 1:1 2:1": "repeated", "1 1:inf": "finite",
	} {
		datatest.ExpectError(t, datatest.Try(file(t, contents, data.Indexing{})), "d.svm", cause)
	}
}

func FuzzFile(f *testing.F) { datatest.Fuzz(f, ".svm", sample) }

package npy

import (
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ridge/ridge/internal/data"
	"github.com/ridge/ridge/internal/data/datatest"
	"github.com/ridge/ridge/internal/ndarray"
)

// NumPy wrote the files in testdata.
func TestTypesAndOrders(t *testing.T) {
	paths, err := filepath.Glob("testdata/signed_*.npy")
	if len(paths) < 11 {
		t.Fatal(paths, err)
	}
	for _, path := range paths {
		t.Run(path, func(t *testing.T) {
			datatest.ExpectNumbers(t, data.File(path), []float64{-5, -2, 1, 4}, []float64{-4, -1, 2, 5}, []float64{-3, 0, 3, 6})
		})
	}
	for name, want := range map[string][]float64{
		"u1": {1, 1 << 7}, "u2": {1, 1 << 15}, "u4": {1, 1 << 31}, "u8": {1, 1 << 63}, "bool": {1, 0},
		"half": {0x1p-24, -65504, math.Inf(1), math.NaN(), 0.0999755859375},
	} {
		datatest.ExpectNumbers(t, data.File("testdata/"+name+".npy"), want)
	}
	labels := datatest.Open(t, data.File("testdata/labels.npy"))
	datatest.Expect(t, labels, data.Request{Texts: []int{0}}, datatest.Cells{Texts: [][]string{{"cat", "é", "ox"}}})
}

func TestAnyColumnsOfManyParts(t *testing.T) {
	const rows, columns = 70_001, 5
	values := make([]float64, rows*columns)
	for k := range values {
		values[k] = float64(k)
	}
	var file strings.Builder
	datatest.Must(t, ndarray.Write(&file, values, rows, columns))
	for order, index := range map[string]func(i, j int) int{
		"False": func(i, j int) int { return i*columns + j },
		"True ": func(i, j int) int { return j*rows + i },
	} {
		path := datatest.Write(t, "x.npy", strings.Replace(file.String(), "False", order, 1))
		table := datatest.Open(t, data.File(path))
		for _, request := range [][]int{{0, 1, 2, 3, 4}, {1, 2, 3}, {0, 4}, {2}} {
			want := make([][]float64, len(request))
			for k, j := range request {
				for i := range rows {
					want[k] = append(want[k], float64(index(i, j)))
				}
			}
			datatest.Expect(t, table, data.Request{Numbers: request}, datatest.Cells{Numbers: want})
		}
		datatest.Must(t, os.Truncate(path, 100_000))
		_, err := datatest.Read(table, data.Request{Numbers: []int{0}})
		datatest.ExpectError(t, err, "x.npy", "truncated")
	}
}

func TestRefusals(t *testing.T) {
	datatest.ExpectCutsFail(t, "testdata/signed_i8.npy")
	for name, cause := range map[string]string{"cube": "3 dimensions", "complex": "c16", "objects": "pickled", "records": "holds records"} {
		datatest.ExpectError(t, datatest.Try(data.File("testdata/"+name+".npy")), name+".npy", cause)
	}
	for contents, cause := range map[string]string{
		"a,b\n1,2\n3,4\n":                          "not a NumPy array",
		string(ndarray.FloatHeader(1<<30, 1<<20)):  "cut short",
		string(ndarray.FloatHeader(1<<30, 1<<30)):  "impossible",
		string(ndarray.FloatHeader(0, 3)):          "empty",
		ndarray.Magic + "\x02\x00\xff\xff\xff\xff": "limit",
	} {
		datatest.ExpectError(t, datatest.Try(data.File(datatest.Write(t, "bad.npy", contents))), "bad.npy", cause)
	}
}

func TestWrite(t *testing.T) {
	numbers := data.Numbers("p", []float64{0.1, math.NaN()})
	path, err := datatest.Save(t, "two.npy", data.Columns(data.Texts("class", []string{"1", "-2"}), numbers))
	datatest.Must(t, err)
	datatest.ExpectNumbers(t, data.File(path), []float64{1, -2}, []float64{0.1, math.NaN()})

	path, err = datatest.Save(t, "one.npy", data.Columns(numbers))
	if contents := datatest.Contents(t, path); err != nil || !strings.Contains(contents, "'shape': (2,)") || len(contents) != 128+16 {
		t.Errorf("wrote %q, error %v", contents, err)
	}
	_, err = datatest.Save(t, "text.npy", data.Columns(data.Texts("class", []string{"cat"})))
	datatest.ExpectError(t, err, "text.npy", `"class"`, "only numbers")
}

func FuzzFile(f *testing.F) { datatest.Fuzz(f, ".npy") }

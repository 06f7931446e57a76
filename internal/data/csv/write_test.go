package csv_test

import (
	"math"
	"testing"

	"github.com/ridge/ridge/internal/data"
	"github.com/ridge/ridge/internal/data/datatest"
)

func expectWritten(t *testing.T, name, want string, columns ...data.Vector) {
	t.Helper()
	path, err := datatest.Save(t, name, data.Columns(columns...))
	if got := datatest.Contents(t, path); err != nil || got != want {
		t.Errorf("wrote %q, error %v; want %q", got, err, want)
	}
}

func TestWriteNumbers(t *testing.T) {
	numbers := data.Numbers("p", []float64{0.1, -1e6, 1.0 / 3, 2.5e-7, 1e21, math.NaN()})
	expectWritten(t, "p.csv", "p\n0.1\n-1000000\n0.3333333333333333\n2.5e-07\n1e+21\n\"\"\n", numbers)
	expectWritten(t, "p.tsv", "a\tb\n\t2\n", data.Numbers("a", []float64{math.NaN()}), data.Numbers("b", []float64{2}))
	expectWritten(t, "none.csv", "p\n", data.Numbers("p", nil))
}

func TestWrittenTextStaysText(t *testing.T) {
	for text, want := range map[string]string{
		"+": "+", "-1": "-1", "-ve": "-ve", "+/-": "+/-", "-1.5e-3": "-1.5e-3", "-5%": "-5%", "a=b": "a=b",
		"=1+1": "'=1+1", "@SUM(A1)": "'@SUM(A1)", "-2+3": "'-2+3", "+A1": "'+A1", " =A1": "' =A1", "+f(1)": "'+f(1)",
		"＝1+1": "'＝1+1", "\x00=A1": "'\x00=A1", "\ufeff@A1": "'\ufeff@A1", "－1": "－1",
		"a;=1": `"a;=1"`, `say "a"`: `"say ""a"""`, "two\nlines": "\"two\nlines\"",
	} {
		expectWritten(t, "t.csv", want+"\n"+want+"\n", data.Texts(text, []string{text}))
	}
}

func TestWriteCompressed(t *testing.T) {
	numbers := []float64{1, 0.25, -3}
	for name, magic := range map[string]string{"p.csv.gz": "\x1f\x8b", "p.csv.zst": "\x28\xb5"} {
		path, err := datatest.Save(t, name, data.Columns(data.Numbers("p", numbers)))
		if got := datatest.Contents(t, path); err != nil || got[:2] != magic {
			t.Errorf("%s: wrote %q, error %v", name, got, err)
		}
		datatest.ExpectNumbers(t, data.File(path), numbers)
	}
	_, err := data.WriterFor("p.docx")
	datatest.ExpectError(t, err, "p.docx", ".csv")
}

package frame

import (
	"encoding/json"
	"math"
	"os"
	"testing"

	"github.com/ridge/ridge/internal/data"
	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/spec"
)

// fingerprints sums each column against sin(row), as testdata/model_matrix.R does.
func fingerprints(m linalg.Dense) []float64 {
	sums := make([]float64, m.Cols)
	for i := range m.Rows {
		for j, x := range m.Row(i) {
			sums[j] += x * math.Sin(float64(i+1))
		}
	}
	return sums
}

// The expected values are from R 4.5's model.matrix. Every way to encode a row must give them.
func TestTermsAreThoseOfR(t *testing.T) {
	var file struct {
		Columns []struct {
			Name    string
			Numbers []float64
			Texts   []string
		}
		Cases []struct {
			Formula        string
			Intercept      bool
			Terms          []string
			Sums           []float64
			Target, Offset float64
		}
	}
	if err := json.Unmarshal(must(os.ReadFile("testdata/model_matrix.json")), &file); err != nil {
		t.Fatal(err)
	}
	var columns []data.Vector
	numbersOf, textsOf := map[string][]float64{}, map[string][]string{}
	for _, c := range file.Columns {
		numbersOf[c.Name], textsOf[c.Name] = c.Numbers, c.Texts
		if c.Texts != nil {
			columns = append(columns, data.Texts(c.Name, c.Texts))
		} else {
			columns = append(columns, data.Numbers(c.Name, c.Numbers))
		}
	}
	table := tableOf(columns...)
	for _, tc := range file.Cases {
		t.Run(tc.Formula, func(t *testing.T) {
			f := must(stream(table, spec.Spec{Formula: tc.Formula}))
			e := saved(f.Encoding())
			same(t, "terms", e.Terms(), tc.Terms...)
			same(t, "intercept", []bool{e.Intercept}, tc.Intercept)
			near(t, "sums", fingerprints(f.x), tc.Sums...)
			near(t, "target", fingerprints(f.Y), tc.Target)
			near(t, "offset", fingerprints(linalg.Of(len(f.Offset), 1, f.Offset)), tc.Offset)

			same(t, "new data", must(apply(e, table, Options{})).x, f.x.Data...)
			compressed, _, err := f.holdCompressed(pair)
			near(t, "compressed rows", rowsOf(must(compressed, err).matrix()).Data, f.x.Data...)
			encoder, row := e.RowEncoder(false), make([]float64, f.x.Cols)
			for i := range f.x.Rows {
				numbers := generate(len(e.Right.Numbers), func(k int) float64 { return numbersOf[e.Right.Numbers[k]][i] })
				texts := generate(len(e.Right.Texts), func(k int) string { return textsOf[e.Right.Texts[k]][i] })
				if offset := must(encoder.Encode(numbers, texts, row)); e.HasOffset() {
					near(t, "one row's offset", []float64{offset}, f.Offset[i])
				}
				same(t, "one row", row, f.x.Row(i)...)
			}
		})
	}
}

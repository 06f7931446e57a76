package result

import (
	"encoding/json"
	"errors"
	"io"
	"math"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/ridge/ridge/internal/spec"
)

var nan = math.NaN()

func TestJSONFollowsTheContract(t *testing.T) {
	terms, scales := []string{Intercept, "a"}, []float64{nan, 2}
	const estimates = `[{"term":"(Intercept)","estimate":1,"standardized":null},{"term":"a","estimate":0.25,"standardized":0.5}]`
	for _, tc := range []struct {
		value json.Marshaler
		want  string
	}{
		{
			&Summary{Formula: "y ~ a", Family: spec.Binomial, Rows: 9, RowsDropped: 1, Solver: "newton", Terms: terms, Scales: scales, Fits: []Fit{{
				Target: "y", Class: "yes", Lambda: 1e-7, Select: "cv", Bands: []Setting{{`s("a")`, 3}}, Settings: []Setting{{"gamma", 0.5}},
				DF: 1, RSS: nan, R2: nan, Sigma: 1, Deviance: 4, Criteria: map[spec.Rule]float64{spec.CV: 2, spec.AIC: math.Inf(1)},
				Estimates: []float64{1, 0.25}, Curve: []Point{{1, 2, 3, 4}, {5, 6, 7, nan}},
			}}},
			`{"formula":"y ~ a","family":"binomial","rows":9,"rows_dropped":1,"solver":"newton","warnings":[],"fits":[{"target":"y","class":"yes",` +
				`"lambda":1e-07,"select":"cv","l1_ratio":0,"gamma":0.5,"bands":{"s(\"a\")":3},"df":1,"rss":null,"r2":null,"sigma":1,"deviance":4,` +
				`"criteria":{"cv":2,"gcv":null,"aic":null,"bic":null,"cp":null},"coefficients":[` +
				`{"term":"(Intercept)","estimate":1,"standardized":null,"scale":null,"std_error":null,"posterior_sd":null},` +
				`{"term":"a","estimate":0.25,"standardized":0.5,"scale":2,"std_error":null,"posterior_sd":null}],` +
				`"curve":[{"lambda":1,"df":2,"score":3,"se":4},{"lambda":5,"df":6,"score":7}]}]}`,
		},
		{
			&Paths{Terms: terms, Scales: scales, Paths: []Path{{Target: "y", Steps: []Step{{Lambda: 1, DF: 2, RSS: 3, GCV: 4, Deviance: nan, Estimates: []float64{1, 0.25}}}}}},
			`{"warnings":[],"paths":[{"target":"y","steps":[{"lambda":1,"df":2,"rss":3,"gcv":4,"coefficients":` + estimates + `}]}]}`,
		},
		{
			&Comparison{Target: "y", Terms: terms, Scales: scales, Methods: []Method{{Method: "ols", Lambda: nan, DF: 1, CVError: 2, CVSE: 3, TestError: nan, Estimates: []float64{1, 0.25}}}},
			`{"target":"y","warnings":[],"methods":[{"method":"ols","df":1,"cv_error":2,"cv_se":3,"coefficients":` + estimates + `}]}`,
		},
		{
			&Scores{Rows: 3, Warnings: []string{"careful"}, Scores: []Score{{"y", 1, 2, nan, nan, nan, nan, nan}, {"z", nan, nan, nan, 1, 0.5, nan, nan}}},
			`{"rows":3,"warnings":["careful"],"scores":[{"target":"y","rmse":1,"mae":2,"r2":null},{"target":"z","accuracy":1,"log_loss":0.5}]}`,
		},
	} {
		if got, err := json.Marshal(tc.value); err != nil || string(got) != tc.want {
			t.Errorf("got %s, %v\nwant %s", got, err, tc.want)
		}
	}
}

func TestJSONKeepsEveryDigitAndLetter(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		d := Diagnosis{Target: rapid.String().Draw(t, "target"), SingularValues: rapid.SliceOf(rapid.Float64()).Draw(t, "values")}
		text, err := d.MarshalJSON()
		var back struct {
			Target string
			Values []float64 `json:"singular_values"`
		}
		if err = errors.Join(err, json.Unmarshal(text, &back)); err != nil || back.Target != d.Target {
			t.Fatalf("%s: %v", text, err)
		}
		for i, value := range d.SingularValues {
			if back.Values[i] != value {
				t.Fatalf("%v came back as %v", value, back.Values[i])
			}
		}
	})
}

func largeSummary(fits, terms int) *Summary {
	s := &Summary{Fits: make([]Fit, fits)}
	for j := range terms {
		s.Terms, s.Scales = append(s.Terms, "x"+strconv.Itoa(j)), append(s.Scales, math.Sqrt(float64(j+2)))
	}
	for k := range s.Fits {
		s.Fits[k].Estimates = s.Scales
	}
	return s
}

type chunkWriter struct {
	strings.Builder
	largest int
}

func (w *chunkWriter) Write(p []byte) (int, error) {
	w.largest = max(w.largest, len(p))
	return w.Builder.Write(p)
}

func TestJSONStreams(t *testing.T) {
	var out chunkWriter
	if err := largeSummary(3, 2000).WriteJSON(&out); err != nil || !json.Valid([]byte(out.String())) || out.largest > 2*jsonChunk {
		t.Errorf("wrote %d bytes in chunks of up to %d: %v", out.Len(), out.largest, err)
	}
}

func BenchmarkJSONOfAMillionCoefficients(b *testing.B) {
	s := largeSummary(1000, 1000)
	for b.Loop() {
		if err := s.WriteJSON(io.Discard); err != nil {
			b.Fatal(err)
		}
	}
}

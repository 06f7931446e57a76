package ridge_test

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/json"
	"io"
	"math"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"github.com/ridge/ridge"
	"github.com/ridge/ridge/data"
)

// kinds lists a model of each kind that the file must hold.
var kinds = []struct {
	name, sample string
	spec         ridge.Spec
}{
	{"factors", "insurance.csv", ridge.Spec{Formula: "Claims ~ poly(Holders, 2) + Age * factor(District)"}},
	{"targets", "cement.csv", ridge.Spec{Formula: "y + x4 ~ . - 1", Select: ridge.CV, Inference: ridge.WithInference}},
	{"wide", "cement.csv", ridge.Spec{Formula: "y ~ (x1 + x2 + x3 + x4)^4"}},
	{"constant", "cement.csv", ridge.Spec{Formula: "y ~ 1", Lambda: ridge.Fixed(1)}},
	{"bounded", "cement.csv", ridge.Spec{Formula: "y", L1Ratio: ridge.Fixed(0.5), Upper: []ridge.TermValue{{Glob: "*", Value: 1}, {Glob: "x1", Value: math.Inf(1)}}}},
	{"filled", "cement.csv", ridge.Spec{Formula: "y ~ log(x1) + I(x2^2 / x3)", Missing: ridge.FillMissing, Weights: "x4"}},
	{"differences", "cement.csv", ridge.Spec{Formula: "y", PenaltyMatrix: &ridge.PenaltyMatrix{Differences: 1}}},
	{"subset", "cement.csv", ridge.Spec{Formula: "y", Estimator: ridge.Subset}},
	{"spline", "mcycle.csv", ridge.Spec{Formula: "accel ~ s(times, k = 6)"}},
	{"binomial", "quine.csv", ridge.Spec{Formula: "Lrn ~ Days + Sex", Lambda: ridge.Fixed(1)}},
	{"multinomial", "quine.csv", ridge.Spec{Formula: "Age ~ Days + Sex", Lambda: ridge.Fixed(1)}},
	{"poisson", "insurance.csv", ridge.Spec{Formula: "Claims ~ Group + offset(log(Holders))", Family: ridge.Poisson, Lambda: ridge.Fixed(1)}},
	{"classifier", "quine.csv", ridge.Spec{Formula: "Age ~ Days + Sex", Family: ridge.Classifier}},
	{"kernel", "cement.csv", ridge.Spec{Formula: "y", Kernel: ridge.Kernel{Kind: ridge.Matern}}},
	{"nystrom", "mcycle.csv", ridge.Spec{Formula: "accel", Kernel: ridge.Kernel{Kind: ridge.RBF, Approx: ridge.Nystrom, Features: 8}}},
	{"fourier", "mcycle.csv", ridge.Spec{Formula: "accel", Kernel: ridge.Kernel{Kind: ridge.RBF, Approx: ridge.Fourier, Features: 8}}},
	{"genotypes", "herd.bed", ridge.Spec{Inference: ridge.NoInference}},
}

func bytesOf(model *ridge.Model) []byte {
	var file bytes.Buffer
	must(0, model.Write(&file))
	return file.Bytes()
}

func TestASavedModelIsTheSameModel(t *testing.T) {
	for _, kind := range kinds {
		source, path := data.File("testdata/"+kind.sample), filepath.Join(t.TempDir(), "m.ridge")
		fitted, err := ridge.Fit(t.Context(), source, kind.spec)
		if err != nil {
			t.Errorf("%s: %v", kind.spec.Formula, err)
			continue
		}
		must(0, fitted.Save(path))
		loaded := must(ridge.Load(path))
		kind.spec.Threads = 3
		again := must(ridge.Fit(t.Context(), source, kind.spec))
		for what, of := range map[string]func(*ridge.Model) []byte{
			"file": bytesOf,
			"JSON": func(m *ridge.Model) []byte { return must(json.Marshal(m.Summary())) },
			"text": func(m *ridge.Model) []byte { return []byte(m.String()) },
			"scores": func(m *ridge.Model) []byte {
				return must(json.Marshal(must(m.Score(t.Context(), source, ridge.Options{}))))
			},
		} {
			if want := of(fitted); !bytes.Equal(of(loaded), want) || !bytes.Equal(of(again), want) {
				t.Errorf("%s: the %s changed on loading, or with the threads", kind.spec.Formula, what)
			}
		}
	}
}

func TestEveryCutAndFlipIsNoticedOrHarmless(t *testing.T) {
	file := bytesOf(must(ridge.Fit(t.Context(), sample("cement"), ridge.Spec{Formula: "y ~ x1", Lambda: ridge.Fixed(1)})))
	for i := 0; i < len(file); i += 3 {
		if _, err := ridge.Read(bytes.NewReader(file[:i])); err == nil {
			t.Fatalf("the first %d bytes were taken for a model", i)
		}
		flipped := bytes.Clone(file)
		flipped[i] ^= 0x10
		model, err := ridge.Read(bytes.NewReader(flipped))
		if err == nil && !bytes.Equal(bytesOf(model), file) {
			t.Fatalf("a change to byte %d gave another model", i)
		}
		if err != nil && !strings.Contains(err.Error(), "ridge model file") {
			t.Fatalf("byte %d: %v", i, err)
		}
	}
}

// withManifest returns a model file with another manifest and correct checksums, and the manifest that it had.
func withManifest(file, manifest []byte) (changed, old []byte) {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	entries := must(zip.NewReader(bytes.NewReader(file), int64(len(file)))).File
	must(must(w.CreateHeader(&zip.FileHeader{Name: entries[0].Name})).Write(manifest))
	for _, entry := range entries[1:] {
		must(0, w.Copy(entry))
	}
	must(0, w.Close())
	return out.Bytes(), must(io.ReadAll(must(entries[0].Open())))
}

var kindFiles = sync.OnceValue(func() (files [][]byte) {
	for _, kind := range kinds {
		files = append(files, bytesOf(must(ridge.Fit(context.Background(), data.File("testdata/"+kind.sample), kind.spec))))
	}
	return files
})

// Changed bytes seldom leave valid JSON, so this changes whole values, and drops keys by renaming them.
func TestAManifestWithWrongValuesCausesNoPanic(t *testing.T) {
	token := regexp.MustCompile(`"[^"]*"|-?\d[\d.e+-]*|true|null|\[[^][]*]|\{[^{}]*}`)
	inner := regexp.MustCompile(`"[^"]*"|-?\d[\d.e+-]*|true|null`)
	wrong := rapid.SampledFrom(strings.Fields(`-1 0 1 2 3 1000000 9000000000000000000 1e308 null false [] {} [{}] [null] "" "factor" "spline" "poisson" "classifier"`))
	rapid.Check(t, func(r *rapid.T) {
		i := rapid.IntRange(0, len(kinds)-1).Draw(r, "kind")
		_, manifest := withManifest(kindFiles()[i], nil)
		places := append(token.FindAllIndex(manifest, -1), inner.FindAllIndex(manifest, -1)...)
		place := places[rapid.Uint64().Draw(r, "place")%uint64(len(places))]
		changed, _ := withManifest(kindFiles()[i], slices.Replace(manifest, place[0], place[1], []byte(wrong.Draw(r, "value"))...))
		if model, err := ridge.Read(bytes.NewReader(changed)); err == nil {
			use(t, model, sample(kinds[i].sample))
		}
	})
}

// FuzzModelFile checks that whatever is accepted as a model can be used without a panic.
// Checksums would stop nearly every change, so each input is tried as a manifest too.
func FuzzModelFile(f *testing.F) {
	files := kindFiles()
	for i, file := range files {
		_, manifest := withManifest(file, nil)
		f.Add(uint8(i), manifest)
	}
	f.Add(uint8(0), files[3])
	f.Fuzz(func(t *testing.T, which uint8, input []byte) {
		i := int(which) % len(kinds)
		changed, _ := withManifest(files[i], input)
		for _, file := range [][]byte{input, changed} {
			if model, err := ridge.Read(bytes.NewReader(file)); err == nil {
				use(t, model, sample(kinds[i].sample))
			}
		}
	})
}

// use calls all that a model can do. Errors are allowed.
func use(t *testing.T, model *ridge.Model, source data.Source) {
	if !json.Valid(must(model.Summary().MarshalJSON())) || model.String() == "" || len(bytesOf(model)) == 0 {
		t.Error("the model cannot be shown or written")
	}
	_, _ = model.Predict(t.Context(), source, ridge.Options{UnseenMean: true})
	_, _ = model.Predict(t.Context(), source, ridge.Options{SE: true, Interval: ridge.Confidence})
	_, _ = model.Score(t.Context(), source, ridge.Options{})
	predictor := model.RowPredictor(true)
	numbers, texts := predictor.Inputs()
	_ = predictor.Predict(make([]float64, len(numbers)), texts, make([]float64, predictor.Outputs()))
}

func BenchmarkModelFile(b *testing.B) {
	for name, shape := range map[string][3]int{"3000 targets": {50, 1000, 3000}, "500000 terms": {4, 500_000, 1}} {
		source := data.Matrix(normals(shape[0], shape[1], 1), normals(shape[0], shape[2], 2))
		model := must(ridge.Fit(b.Context(), source, ridge.Spec{Select: ridge.GCV, Lambda: ridge.LogGrid(1, 1e6, 20)}))
		path := filepath.Join(b.TempDir(), "m.ridge")
		b.Run("save "+name, func(b *testing.B) {
			for b.Loop() {
				must(0, model.Save(path))
			}
		})
		b.Run("load "+name, func(b *testing.B) {
			for b.Loop() {
				must(ridge.Load(path))
			}
		})
	}
}

package ridge_test

import (
	"encoding/json"
	"errors"
	"io/fs"
	"math"
	"os"
	"reflect"
	"testing"

	"github.com/ridge/ridge"
	"github.com/ridge/ridge/data"
)

// describe returns, as JSON, a model's summary and its first predictions with all their columns.
func describe(t *testing.T, model *ridge.Model, source data.Source) []byte {
	predictions, err := model.Predict(t.Context(), source, ridge.Options{SE: true})
	if err != nil { // not every kind has standard errors
		predictions = must(model.Predict(t.Context(), source, ridge.Options{}))
	}
	first := map[string]any{}
	for _, name := range predictions.Columns {
		if texts := predictions.Texts(name); texts != nil {
			first[name] = texts[:5]
		} else {
			first[name] = predictions.Numbers(name)[:5]
		}
	}
	return must(json.Marshal(map[string]any{"summary": model.Summary(), "predictions": first}))
}

// holds reports whether decoded JSON has all that is wanted, with numbers to eight digits. It may have more keys.
func holds(got, want any) bool {
	switch want := want.(type) {
	case map[string]any:
		got, _ := got.(map[string]any)
		for key, value := range want {
			if !holds(got[key], value) {
				return false
			}
		}
		return true
	case []any:
		got, _ := got.([]any)
		same := len(got) == len(want)
		for i := 0; same && i < len(want); i++ {
			same = holds(got[i], want[i])
		}
		return same
	case float64:
		got, ok := got.(float64)
		return ok && math.Abs(got-want) <= 1e-8*math.Abs(want)
	default:
		return reflect.DeepEqual(got, want)
	}
}

// Users have files like these, so every version must open them. Never rewrite one.
// For a new kind, the first run writes its files and fails.
func TestReleasedModelFilesStillOpen(t *testing.T) {
	for _, kind := range kinds {
		source, path := data.File("testdata/"+kind.sample), "testdata/version1/"+kind.name
		if _, err := os.Stat(path + ".ridge"); errors.Is(err, fs.ErrNotExist) {
			model := must(ridge.Fit(t.Context(), source, kind.spec))
			must(0, errors.Join(model.Save(path+".ridge"), os.WriteFile(path+".json", describe(t, model, source), 0o644)))
			t.Errorf("%s.ridge was missing, and has been written", path)
		}
		var got, want any
		now := describe(t, must(ridge.Load(path+".ridge")), source)
		must(0, errors.Join(json.Unmarshal(now, &got), json.Unmarshal(must(os.ReadFile(path+".json")), &want)))
		if !holds(got, want) {
			t.Errorf("%s.ridge no longer gives what %[1]s.json holds, but %.2000s", path, now)
		}
	}
}

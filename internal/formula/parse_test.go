package formula

import (
	"errors"
	"strconv"
	"strings"
	"testing"

	"github.com/ridge/ridge/internal/data"
	"github.com/ridge/ridge/internal/spec"
)

var printed = map[string]string{
	"":                        "~ .",
	"y":                       "y ~ .",
	" Sale Price ":            "`Sale Price` ~ .",
	"~a":                      "~ a",
	"cbind(u,log(v))~.-1":     "u + log(v) ~ . - 1",
	"u-v~a":                   "u - v ~ a",
	"y~(a+b)**2-a:b":          "y ~ (a + b)^2 - a:b",
	"y~s(a,k=10)+`b`+`c\\`d`": "y ~ s(a, k = 10) + b + `c\\`d`",
	"größe ~ I(a*1e-4+.5)":    "größe ~ I(a * 1e-04 + 0.5)",
	"y ~ `1` + `.` + `TRUE`":  "y ~ `1` + `.` + `TRUE`",
}

func TestFormulasPrintAsInR(t *testing.T) {
	for text, want := range printed {
		if f, err := Parse(text); err != nil || f.String() != want {
			t.Errorf("Parse(%q) = %v, %v; want %s", text, f, err, want)
		}
	}
}

var wrong = map[string]string{
	"y ~":                  "ends",
	"y ~ a +":              "ends",
	"y ~ (a":               `")"`,
	"y ~ a ~ b":            "character 7",
	"y ~ lot area":         "backticks",
	"y ~ I(a > 2)":         "compare",
	"y ~ 2nd":              "backticks",
	"y ~ `a":               "never closed",
	"y ~ a + 2":            "not a term",
	"y ~ 2*a":              "I()",
	"y ~ a^0.5":            "I(a^0.5)",
	"y ~ tan(a)":           "tan",
	"y ~ log(a, 2)":        "too many",
	"y ~ log(.)":           "not arithmetic",
	"y ~ log(poly(a, 2))":  "poly",
	"y ~ I(1)":             "no column",
	"y ~ poly(a, 0)":       "degree",
	"y ~ poly(a, raw = 3)": "TRUE or FALSE",
	"y ~ s(a, bs = cr)":    "bs",
	"y ~ s(a, k = 2)":      "from 3",
	"y ~ s(a):f":           "interaction",
	"s(y) ~ a":             "target",
	". ~ a":                "target",
}

func TestWrongFormulasSayWhy(t *testing.T) {
	refused := func(text, want string) {
		_, err := Parse(text)
		if _, ok := errors.AsType[*spec.Error](err); !ok || !strings.Contains(err.Error(), want) {
			t.Errorf("Parse(%.30q) gives %v, want a mention of %q", text, err, want)
		}
	}
	for text, want := range wrong {
		refused(text, want)
	}
	for _, nest := range []string{"(", "-", "a:", "a^", "log("} {
		refused("y ~ "+strings.Repeat(nest, 100_000)+"a", "nested")
	}
	refused("y ~ I("+strings.Repeat("a+", 10_000)+"a)", "operations")
}

func wideSchema(columns int) *data.Schema {
	schema := &data.Schema{Name: "wide", Columns: make([]data.Column, columns+1), Targets: []int{columns}}
	for j := range schema.Columns {
		schema.Columns[j].Name = "x" + strconv.Itoa(j+1)
	}
	return schema
}

func bind(text string, schema *data.Schema) (*Draft, error) {
	f, err := Parse(text)
	if err != nil {
		return nil, err
	}
	return f.Bind(NewCatalog(schema), Options{})
}

func TestPlainColumnsAreSavedAsRuns(t *testing.T) {
	draft, err := bind("~ . - x7", wideSchema(20_000))
	if err != nil || len(draft.Right.Effects) != 2 || draft.Right.Width() != 19_999 || draft.Encoding.Formula != "x20001 ~ . - x7" {
		t.Errorf("got %v, %v", draft.Right.Effects, err)
	}
}

func TestTooManyInteractionsAreRefused(t *testing.T) {
	for _, text := range []string{"~ .^2", "~ ./.", "~ . %in% ."} {
		if _, err := bind(text, wideSchema(20_000)); err == nil || !strings.Contains(err.Error(), "limit") {
			t.Errorf("%s gives %v", text, err)
		}
	}
}

// Whatever parses prints as a formula that means the same, and binds or is refused.
func FuzzParse(f *testing.F) {
	for text := range printed {
		f.Add(text)
	}
	for text := range wrong {
		f.Add(text)
	}
	f.Add("y ~ f/(a + b) + a %in% f - 0 + offset(log(b)) + poly(a, 2, raw = T):factor(b)")
	schema := &data.Schema{Targets: []int{1}, Columns: []data.Column{{}, {Name: "y"}, {Name: "a"}, {Name: "b"}, {Name: "f", Kind: data.Text}, {Kind: data.Empty}}}
	f.Fuzz(func(t *testing.T, text string) {
		parsed, err := Parse(text)
		if err != nil {
			return
		}
		again, err := Parse(parsed.String())
		if err != nil || again.String() != parsed.String() {
			t.Fatalf("%q prints as %q, which gives %v, %v", text, parsed, again, err)
		}
		draft, err := parsed.Bind(NewCatalog(schema), Options{})
		if err == nil && len(draft.Right.Inputs().Numbers) != len(draft.Right.Numbers) {
			t.Fatalf("%q has unused inputs", text)
		}
	})
}

func BenchmarkBindWide(b *testing.B) {
	schema := wideSchema(500_000)
	for b.Loop() {
		if _, err := bind("", schema); err != nil {
			b.Fatal(err)
		}
	}
}

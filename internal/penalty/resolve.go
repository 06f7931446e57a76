package penalty

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/simd"
	"github.com/ridge/ridge/internal/spec"
)

// Terms is what a penalty needs to know of a design.
type Terms struct {
	Names      []string
	Intercept  bool
	Covariates []int // unpenalised unless a factor says otherwise
	// Splines lists the columns of each spline. The first is its linear, unpenalised part.
	Splines []Band
}

// Resolve matches a spec's globs and names to the terms.
func Resolve(s spec.Spec, terms Terms) (*Penalty, error) {
	p := &Penalty{
		Factors:     slices.Repeat([]float64{1}, len(terms.Names)),
		standardize: !s.NoStandardize, glmnet: s.GlmnetScale, intercept: terms.Intercept, mixes: new(mixCache),
	}
	if err := p.resolveFactors(s, terms); err != nil {
		return nil, err
	}
	if err := p.resolveBounds(s, terms.Names); err != nil {
		return nil, err
	}
	if err := p.resolveBands(s, terms); err != nil {
		return nil, err
	}
	if s.PenaltyMatrix != nil {
		return p, p.resolveMatrix(s.PenaltyMatrix, terms)
	}
	return p, nil
}

func (p *Penalty) resolveFactors(s spec.Spec, terms Terms) error {
	for _, j := range terms.Covariates {
		p.Factors[j] = 0
	}
	for _, spline := range terms.Splines {
		p.Factors[spline.Terms[0]] = 0
		p.unscaled = append(p.unscaled, spline.Terms[1:]...)
	}
	if err := assign("--penalty-factor", s.PenaltyFactors, terms.Names, p.Factors); err != nil {
		return err
	}
	if total := simd.Sum(p.Factors); s.GlmnetScale && total > 0 {
		simd.Scale(float64(len(p.Factors))/total, p.Factors)
	}
	return nil
}

func (p *Penalty) resolveBounds(s spec.Spec, names []string) error {
	if len(s.Lower)+len(s.Upper) == 0 {
		return nil
	}
	p.Lower = slices.Repeat([]float64{math.Inf(-1)}, len(names))
	p.Upper = slices.Repeat([]float64{math.Inf(1)}, len(names))
	if err := assign("--lower", s.Lower, names, p.Lower); err != nil {
		return err
	}
	if err := assign("--upper", s.Upper, names, p.Upper); err != nil {
		return err
	}
	for j, name := range names {
		if p.Lower[j] > p.Upper[j] {
			return spec.Errorf("--lower %v is above --upper %v for the term %s", p.Lower[j], p.Upper[j], name)
		}
	}
	return nil
}

func (p *Penalty) resolveBands(s spec.Spec, terms Terms) error {
	if len(s.Bands)+len(terms.Splines) == 0 {
		return nil
	}
	names := make([]string, len(terms.Names)) // each term's band
	var order []string
	for _, spline := range terms.Splines {
		order = append(order, spline.Name)
		for _, j := range spline.Terms {
			names[j] = spline.Name
		}
	}
	for _, band := range s.Bands {
		matches, err := match("--band", band.Glob, terms.Names)
		if err != nil {
			return err
		}
		for _, j := range matches {
			if names[j] != "" && names[j] != band.Name {
				return fmt.Errorf("--band: the term %s is in both %s and %s; narrow one glob", terms.Names[j], names[j], band.Name)
			}
			names[j] = band.Name
		}
		if !slices.Contains(order, band.Name) {
			order = append(order, band.Name)
		}
	}
	for _, name := range append(order, "") {
		band := Band{Name: name}
		for j := range names {
			if names[j] == name && p.Factors[j] > 0 {
				band.Terms = append(band.Terms, j)
			}
		}
		if len(band.Terms) > 0 {
			p.Bands = append(p.Bands, band)
		} else if slices.ContainsFunc(s.Bands, func(given spec.Band) bool { return given.Name == name }) {
			return fmt.Errorf("--band %s holds only unpenalised terms, which have no λ", name)
		}
	}
	return nil
}

// Γ is held dense and decomposed, which is out of reach past this many terms.
const maxMatrixTerms = 20_000

func (p *Penalty) resolveMatrix(given *spec.PenaltyMatrix, terms Terms) error {
	count := len(terms.Names)
	switch {
	case count > maxMatrixTerms:
		return fmt.Errorf("--penalty-matrix takes at most %d terms, and the formula has %d", maxMatrixTerms, count)
	case given.Differences > 0:
		return p.resolveDifferences(given.Differences)
	}
	p.Matrix = linalg.New(len(given.Rows), count)
	for k, name := range given.Terms {
		j := slices.IndexFunc(terms.Names, func(term string) bool { return bare(term) == bare(name) })
		if j < 0 {
			return fmt.Errorf("--penalty-matrix names %q, which is not a term of the formula", name)
		}
		for i, row := range given.Rows {
			p.Matrix.Set(i, j, row[k])
		}
	}
	return nil
}

// resolveDifferences penalises the differences of each term from its neighbours, covariates aside.
func (p *Penalty) resolveDifferences(order int) error {
	var chain []int
	for j, factor := range p.Factors {
		if factor > 0 {
			chain = append(chain, j)
		}
	}
	if len(chain) <= order {
		return fmt.Errorf("--penalty-matrix diff%d needs more than %d terms", order, order)
	}
	stencil := [][]float64{{-1, 1}, {1, -2, 1}}[order-1]
	p.Matrix = linalg.New(len(chain)-order, len(p.Factors))
	for i := range p.Matrix.Rows {
		for k, weight := range stencil {
			p.Matrix.Set(i, chain[i+k], weight)
		}
	}
	return nil
}

func assign(flag string, given []spec.TermValue, names []string, values []float64) error {
	for _, pair := range given {
		matches, err := match(flag, pair.Glob, names)
		if err != nil {
			return err
		}
		for _, j := range matches {
			values[j] = pair.Value
		}
	}
	return nil
}

// match returns the terms that a glob matches. Term names hold slashes and
// brackets, so only * and ? are special, and a term's exact name matches it alone.
func match(flag, glob string, names []string) ([]int, error) {
	if j := slices.IndexFunc(names, func(name string) bool { return bare(name) == bare(glob) }); j >= 0 {
		return []int{j}, nil
	}
	wildcards := strings.NewReplacer(`\*`, ".*", `\?`, ".")
	pattern, err := regexp.Compile("(?s)^" + wildcards.Replace(regexp.QuoteMeta(bare(glob))) + "$")
	if err != nil {
		return nil, spec.Errorf("%s: cannot read the glob %q", flag, glob)
	}
	var matches []int
	for j, name := range names {
		if pattern.MatchString(bare(name)) {
			matches = append(matches, j)
		}
	}
	if len(matches) == 0 {
		return nil, fmt.Errorf("%s: %q matches no term; terms are named as in the summary, such as %s",
			flag, glob, strings.Join(names[:min(len(names), 3)], ", "))
	}
	return matches, nil
}

func bare(name string) string { return strings.ReplaceAll(name, "`", "") }

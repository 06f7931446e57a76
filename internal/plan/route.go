package plan

import (
	"errors"
	"fmt"

	"github.com/ridge/ridge/internal/design"
	"github.com/ridge/ridge/internal/pass"
	"github.com/ridge/ridge/internal/spec"
)

// A Route is a kind of solver.
type Route uint8

// The routes. The first two restate the problem and have it routed again.
const (
	Classifier Route = iota + 1 // classes become targets of ±1
	Kernel                      // an exact kernel, or features that approximate one
	GLM                         // reweighted least squares, with any penalty
	Shrink                      // best subset, James–Stein or early stopping
	Lasso                       // least squares with an L1 part or bounds
	Iterative                   // ridge regression too big to decompose
	Quadratic                   // ridge regression by a decomposition
)

// A sparse design with more rows and terms than this is solved faster by iterating than by decomposing.
const sparseOrder = 4000

// Up to this order, a design on which the iterations stall is decomposed instead.
const fallbackOrder = 12_000

// A decomposition takes about this many square matrices of its order.
const decompositionCopies = 5

// Routed returns the problem with its Route picked, and Wide and Data to suit.
func (p *Problem) Routed() (*Problem, error) {
	routed := *p
	s := &routed.Spec
	switch {
	case s.Family == spec.Classifier:
		routed.Route = Classifier
	case s.Kernel.Kind != "":
		routed.Route = Kernel
	case s.Family.IsGLM():
		routed.Route = GLM
	case s.Estimator != "":
		routed.Route = Shrink
	case s.HasL1() || s.HasBounds():
		routed.Route = Lasso
	default:
		routed.Route = Quadratic
	}
	if p.Moments != nil || routed.Route == Classifier || routed.Route == Kernel {
		return &routed, nil
	}
	if err := routed.measure(); err != nil {
		return nil, err
	}
	if routed.Route == Quadratic {
		return &routed, routed.routeRidge()
	}
	return &routed, nil
}

// measure holds a design that has few rows for its terms, to learn whether it is wide.
func (p *Problem) measure() error {
	shape := p.Data.Shape()
	few := 3 * int64(shape.Terms+1)
	if shape.Rows == 0 {
		errMany := errors.New("many rows")
		err := pass.Each(p.Team, p.Data.Parts(p.Team), func(b *design.Block) error {
			if shape.Rows += int64(b.X.Rows); shape.Rows > few {
				return errMany
			}
			return nil
		})
		if err != nil && !errors.Is(err, errMany) {
			return err
		}
	}
	if p.Wide = false; shape.Rows > few {
		return nil
	}
	held, err := p.Hold()
	if err != nil {
		return err
	}
	p.Data, p.Wide = held, held.Y.Rows <= len(p.Estimates(0, nil))+shape.Terms
	return nil
}

// routeRidge decides between decomposing and iterating.
func (p *Problem) routeRidge() error {
	s, shape := &p.Spec, p.Data.Shape()
	order := int64(shape.Terms)
	if p.Wide && p.Penalty.Matrix.Rows == 0 {
		order = shape.Rows
	}
	bytes := decompositionCopies * 8 * order * (order + int64(shape.Targets))
	large := shape.Storage == design.SparseStorage && order > sparseOrder
	obstacle := p.needsDecomposition()
	if obstacle == "" && (large || bytes > s.Memory || s.Solver == spec.CG && order > inferenceTerms) {
		p.Route, s.Inference = Iterative, spec.NoInference
		p.MayDecompose = s.Solver == "" && bytes <= s.Memory && order <= fallbackOrder
		if p.defaultRule && s.Select != "" {
			s.Select = spec.CV
		}
		return p.Need(shape.Bytes+p.iterationBytes(shape), "holding the rows and iterating on them", "use fewer rows or terms")
	}
	return p.Need(bytes, fmt.Sprintf("decomposing %d × %d for %s", order, order, obstacle), "leave that out to solve by iteration")
}

// iterationBytes returns about how much memory the vectors of conjugate gradients take.
func (p *Problem) iterationBytes(shape design.Shape) int64 {
	const perRow, perTerm = 10, 30
	bytes := 8 * (perRow*shape.Rows + perTerm*int64(shape.Terms))
	if p.Spec.Select != "" {
		return 2 * bytes // a fold's beside those of all the rows
	}
	return bytes
}

// needsDecomposition names a part of the request that iteration cannot serve, if there is one.
func (p *Problem) needsDecomposition() string {
	s := &p.Spec
	switch {
	case s.Select != "" && s.Select != spec.CV && !p.defaultRule:
		return "--select " + string(s.Select)
	case s.DF > 0:
		return "--df"
	case s.Bound > 0:
		return "--bound"
	case s.Solver != "" && s.Solver != spec.CG:
		return "--solver " + string(s.Solver)
	case s.Inference == spec.WithInference && !p.defaultInference:
		return "--inference"
	case p.Penalty.Matrix.Rows > 0:
		return "--penalty-matrix"
	case len(p.Penalty.Bands) > 0 && s.Select != "":
		return "the choice of a λ for each band or spline"
	default:
		return ""
	}
}

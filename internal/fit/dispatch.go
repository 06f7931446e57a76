package fit

import (
	"errors"
	"fmt"

	"github.com/ridge/ridge/internal/plan"
	"github.com/ridge/ridge/internal/solve/classifier"
	"github.com/ridge/ridge/internal/solve/glm"
	"github.com/ridge/ridge/internal/solve/iterative"
	"github.com/ridge/ridge/internal/solve/kernelridge"
	"github.com/ridge/ridge/internal/solve/lasso"
	"github.com/ridge/ridge/internal/solve/quadratic"
	"github.com/ridge/ridge/internal/solve/shrink"
)

// solve routes a problem and fits it. A solver that restates its problem is given solve to finish with.
func solve(p *plan.Problem) (*plan.Solution, error) {
	p, err := p.Routed()
	if err != nil {
		return nil, err
	}
	switch p.Route {
	case plan.Kernel:
		return kernelridge.Fit(p, solve)
	case plan.Quadratic:
		return quadratic.Fit(p)
	case plan.GLM:
		return glm.Fit(p)
	case plan.Classifier:
		return classifier.Fit(p, solve)
	case plan.Iterative:
		return iterate(p, iterative.Fit, quadratic.Fit)
	case plan.Lasso:
		return lasso.Fit(p, solve)
	case plan.Shrink:
		return shrink.Fit(p, solve)
	default:
		return nil, fmt.Errorf("no solver for route %d", p.Route)
	}
}

// trace is solve for a path.
func trace(p *plan.Problem) (*plan.Trace, error) {
	p, err := p.Routed()
	if err != nil {
		return nil, err
	}
	switch p.Route {
	case plan.Quadratic:
		return quadratic.Paths(p)
	case plan.GLM:
		return glm.Paths(p)
	case plan.Classifier:
		return classifier.Paths(p, trace)
	case plan.Iterative:
		return iterate(p, iterative.Paths, quadratic.Paths)
	case plan.Lasso:
		return lasso.Paths(p)
	default:
		return nil, fmt.Errorf("no solver for route %d", p.Route)
	}
}

// iterate solves by iteration, and by a decomposition if that stalls and the plan allows one.
func iterate[Result any](p *plan.Problem, iterating, decomposing func(*plan.Problem) (*Result, error)) (*Result, error) {
	found, err := iterating(p)
	if p.MayDecompose && errors.As(err, new(*iterative.StallError)) {
		return decomposing(p)
	}
	return found, err
}

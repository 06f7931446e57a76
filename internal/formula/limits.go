package formula

// The limits on a formula. Each is checked before the memory is taken.
const (
	MaxTerms  = 1 << 25   // columns after expansion
	MaxLevels = 1_000_000 // of one factor

	maxNesting      = 200       // brackets, calls and operators within one another
	maxInteractions = 1_000_000 // products of variables, such as a:b
	maxDegree       = 50        // of poly()
	maxKnots        = 500       // of s()
)

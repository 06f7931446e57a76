//go:build !purego

package simd

const neon instructionSet = 1

var setNames = [...]string{"portable", "NEON"}

var tileShapes = [...]tileShape{portable: {4, 32}, neon: {4, 64}}

// detect has nothing to ask, since Go requires NEON on arm64.
func detect() instructionSet { return neon }

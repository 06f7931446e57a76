//go:build !amd64 || purego

package simd

var setNames = [...]string{"portable"}

func detect() instructionSet { return portable }

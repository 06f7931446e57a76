//go:build !(amd64 || arm64) || purego

package simd

var setNames = [...]string{"portable"}

var tileShapes = [...]tileShape{portable: {4, 32}}

func detect() instructionSet { return portable }

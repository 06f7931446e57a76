//go:build !purego

package simd

import "golang.org/x/sys/cpu"

const (
	avx2   instructionSet = iota + 1 // with FMA and BMI2
	avx512                           // F, DQ, BW and VL
)

var setNames = [...]string{"portable", "AVX2", "AVX-512"}

var tileShapes = [...]tileShape{portable: {4, 32}, avx2: {4, 96}, avx512: {8, 192}}

func detect() instructionSet {
	x := &cpu.X86
	switch {
	case !x.HasAVX2 || !x.HasFMA || !x.HasBMI2:
		return portable
	case x.HasAVX512F && x.HasAVX512DQ && x.HasAVX512BW && x.HasAVX512VL:
		return avx512
	}
	return avx2
}

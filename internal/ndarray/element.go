package ndarray

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unsafe"
)

// Kind is the sort of value that an element holds, by NumPy's letter for it.
type Kind byte

// The kinds of element.
const (
	Bool    Kind = 'b'
	Int     Kind = 'i'
	Uint    Kind = 'u'
	Float   Kind = 'f'
	Bytes   Kind = 'S'
	Unicode Kind = 'U' // in UTF-32
)

// A Type says how an element is stored.
type Type struct {
	Kind      Kind
	Size      int // in bytes
	BigEndian bool
}

// Number is a type that elements can be read as.
type Number interface{ int32 | int64 | float64 }

var bigEndianHost = binary.NativeEndian.Uint16([]byte{0, 1}) == 1

func parseType(descr string) (Type, error) {
	const maxTextLength = 1 << 20
	t := Type{BigEndian: strings.HasPrefix(descr, ">")}
	code := strings.TrimLeft(descr, "<>|=")
	if strings.HasPrefix(code, "O") {
		return Type{}, errors.New("the array holds pickled Python objects; save it after .astype(float) or .astype(str)")
	}
	if code != "" {
		t.Kind = Kind(code[0])
		t.Size, _ = strconv.Atoi(code[1:]) // a fault leaves a size that is refused below
	}
	sizes := map[Kind][]int{Bool: {1}, Int: {1, 2, 4, 8}, Uint: {1, 2, 4, 8}, Float: {2, 4, 8}}
	if known := slices.Contains(sizes[t.Kind], t.Size) || t.IsText() && t.Size > 0 && t.Size <= maxTextLength; !known {
		return Type{}, fmt.Errorf("cannot read an array of type %.20q; save it after .astype(float)", descr)
	}
	if t.Kind == Unicode {
		t.Size *= 4
	}
	return t, nil
}

// IsText reports whether the elements are strings.
func (t Type) IsText() bool { return t.Kind == Bytes || t.Kind == Unicode }

// Holds reports whether elements of type t are stored exactly as an N is in memory.
func (t Type) Holds[N Number]() bool {
	kind := Int
	if N(1)/2 != 0 {
		kind = Float
	}
	return t == Type{Kind: kind, Size: int(unsafe.Sizeof(N(0))), BigEndian: bigEndianHost}
}

// Memory returns the bytes of a slice, sharing them.
func Memory[N Number](numbers []N) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(numbers))), len(numbers)*int(unsafe.Sizeof(N(0))))
}

// Decode fills dst from the numeric elements that raw begins with. It may overwrite raw.
func Decode[N Number](dst []N, raw []byte, t Type) {
	raw = raw[:len(dst)*t.Size]
	if t.BigEndian != bigEndianHost && t.Size > 1 {
		for element := range slices.Chunk(raw, t.Size) {
			slices.Reverse(element)
		}
	}
	t.BigEndian = bigEndianHost
	if t.Holds[N]() {
		copy(Memory(dst), raw)
		return
	}
	switch t.BigEndian = false; t {
	case Type{Kind: Int, Size: 1}:
		convert[int8](dst, raw)
	case Type{Kind: Int, Size: 2}:
		convert[int16](dst, raw)
	case Type{Kind: Int, Size: 4}:
		convert[int32](dst, raw)
	case Type{Kind: Int, Size: 8}:
		convert[int64](dst, raw)
	case Type{Kind: Uint, Size: 1}, Type{Kind: Bool, Size: 1}:
		convert[uint8](dst, raw)
	case Type{Kind: Uint, Size: 2}:
		convert[uint16](dst, raw)
	case Type{Kind: Uint, Size: 4}:
		convert[uint32](dst, raw)
	case Type{Kind: Uint, Size: 8}:
		convert[uint64](dst, raw)
	case Type{Kind: Float, Size: 2}:
		for i := range dst {
			dst[i] = N(half(binary.NativeEndian.Uint16(raw[2*i:])))
		}
	case Type{Kind: Float, Size: 4}:
		convert[float32](dst, raw)
	case Type{Kind: Float, Size: 8}:
		convert[float64](dst, raw)
	default:
		panic("ndarray: the elements are not numbers")
	}
}

func convert[S int8 | int16 | uint8 | uint16 | uint32 | uint64 | float32 | Number, N Number](dst []N, raw []byte) {
	for i, v := range unsafe.Slice((*S)(unsafe.Pointer(unsafe.SliceData(raw))), len(dst)) {
		dst[i] = N(v)
	}
}

// half returns the value of an IEEE 754 binary16 number.
func half(bits uint16) float64 {
	const exponent = 0x7c00
	sign, size := uint64(bits&0x8000)<<48, uint64(bits&0x7fff)
	switch bits & exponent {
	case 0:
		return math.Float64frombits(sign | math.Float64bits(float64(size)*0x1p-24))
	case exponent:
		return math.Float64frombits(sign | 0x7ff<<52 | size<<42)
	}
	return math.Float64frombits(sign | (size<<42 + (1023-15)<<52))
}

// text returns one element of a text type, without its padding.
func (t Type) text(raw []byte) string {
	if t.Kind == Bytes {
		return strings.TrimRight(string(raw), "\x00")
	}
	points := make([]rune, len(raw)/4)
	Decode(points, raw, Type{Kind: Int, Size: 4, BigEndian: t.BigEndian})
	return strings.TrimRight(string(points), "\x00")
}

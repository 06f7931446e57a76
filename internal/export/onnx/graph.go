package onnx

import (
	"crypto/sha256"
	"encoding/binary"
	"math"
	"slices"
	"strconv"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/ridge/ridge/internal/linalg"
)

// A message is an encoded protocol buffer. The field numbers in this file are those of onnx.proto.
type message []byte

func (m message) whole(field protowire.Number, value int64) message {
	return protowire.AppendVarint(protowire.AppendTag(m, field, protowire.VarintType), uint64(value))
}

func (m message) bytes(field protowire.Number, value []byte) message {
	return protowire.AppendBytes(protowire.AppendTag(m, field, protowire.BytesType), value)
}

func (m message) texts(field protowire.Number, values ...string) message {
	for _, value := range values {
		m = m.bytes(field, []byte(value))
	}
	return m
}

func (m message) wholes(field protowire.Number, values ...int64) message {
	for _, value := range values {
		m = m.whole(field, value)
	}
	return m
}

// The values of TensorProto.DataType.
const (
	int64Type  = 7
	stringType = 8
	doubleType = 11
)

// An attribute is an AttributeProto: its name is field 1 and its type is field 20.
type attribute message

func wholeAttribute(name string, value int64) attribute {
	return attribute(message{}.texts(1, name).whole(3, value).whole(20, 2))
}

func wholesAttribute(name string, values []int64) attribute {
	return attribute(message{}.texts(1, name).wholes(8, values...).whole(20, 7))
}

func textsAttribute(name string, values []string) attribute {
	return attribute(message{}.texts(1, name).texts(9, values...).whole(20, 8))
}

// A value is the name of a tensor in a graph.
type value = string

// A graph is a GraphProto being written. A node or a constant that it has already is not added again.
type graph struct {
	message
	known map[[sha256.Size]byte]value // by their encoding, less the name
}

// add returns the name of a node or constant. finish adds it, if it is new.
func (g *graph) add(unnamed message, finish func(name value)) value {
	key := sha256.Sum256(unnamed)
	if g.known[key] == "" {
		g.known[key] = "v" + strconv.Itoa(len(g.known))
		finish(g.known[key])
	}
	return g.known[key]
}

func newGraph() *graph { return &graph{known: map[[sha256.Size]byte]value{}} }

// node returns a NodeProto without its output.
func node(op string, inputs []value, attributes ...attribute) message {
	m := message{}.texts(1, inputs...).texts(4, op)
	for _, a := range attributes {
		m = m.bytes(5, a)
	}
	if op == "LabelEncoder" {
		m = m.texts(7, mlDomain)
	}
	return m
}

// apply returns the result of an operator.
func (g *graph) apply(op string, inputs ...value) value { return g.applyWith(op, inputs) }

func (g *graph) applyWith(op string, inputs []value, attributes ...attribute) value {
	m := node(op, inputs, attributes...)
	return g.add(m, func(name value) { g.message = g.bytes(1, m.texts(2, name)) })
}

// tensor returns a constant, from a TensorProto that has only its values.
func (g *graph) tensor(values message, kind int64, shape ...int64) value {
	m := values.wholes(1, shape...).whole(2, kind)
	return g.add(m, func(name value) { g.message = g.bytes(5, m.texts(8, name)) })
}

func (g *graph) numbers(values []float64, shape ...int64) value {
	raw := make([]byte, 0, 8*len(values))
	for _, x := range values {
		raw = binary.LittleEndian.AppendUint64(raw, math.Float64bits(x))
	}
	return g.tensor(message{}.bytes(9, raw), doubleType, shape...)
}

func (g *graph) number(x float64) value { return g.numbers([]float64{x}) }

func (g *graph) vector(values []float64) value { return g.numbers(values, int64(len(values))) }

func (g *graph) matrix(m linalg.Dense) value {
	return g.numbers(m.Clone().Data, int64(m.Rows), int64(m.Cols))
}

func (g *graph) index(i int64) value { return g.tensor(message{}.whole(7, i), int64Type) }

func (g *graph) indices(values ...int64) value {
	return g.tensor(message{}.wholes(7, values...), int64Type, int64(len(values)))
}

func (g *graph) strings(values []string) value {
	return g.tensor(message{}.texts(6, values...), stringType, int64(len(values)))
}

// columns picks columns of a matrix: a vector by one index, and a matrix by a list.
func (g *graph) columns(matrix, indices value) value {
	return g.applyWith("Gather", []value{matrix, indices}, wholeAttribute("axis", 1))
}

// asColumn turns a vector into a matrix of one column.
func (g *graph) asColumn(vector value) value { return g.apply("Unsqueeze", vector, g.indices(1)) }

// describe returns the ValueInfoProto of a tensor that has any number of rows.
func describe(name string, kind int64, columns ...int64) message {
	shape := message{}.bytes(1, message{}.texts(2, "rows"))
	for _, size := range columns {
		shape = shape.bytes(1, message{}.whole(1, size))
	}
	return message{}.texts(1, name).bytes(2, message{}.bytes(1, message{}.whole(1, kind).bytes(2, shape)))
}

func (g *graph) input(name string, kind int64, columns int) {
	g.message = g.bytes(11, describe(name, kind, int64(columns)))
}

// output gives a vector a name of the user's.
func (g *graph) output(name string, kind int64, vector value) {
	g.message = g.bytes(1, node("Identity", []value{vector}).texts(2, name)).bytes(12, describe(name, kind))
}

// The versions of ONNX 1.8, which has all the operators that are used.
const (
	irVersion = 7
	opset     = 13
	mlDomain  = "ai.onnx.ml"
	mlOpset   = 2
)

// model returns the ModelProto. metadata holds keys and values in turn.
func (g *graph) model(metadata ...string) message {
	m := message{}.whole(1, irVersion).texts(2, "ridge").bytes(7, g.texts(2, "ridge")).
		bytes(8, message{}.texts(1, "").whole(2, opset)).bytes(8, message{}.texts(1, mlDomain).whole(2, mlOpset))
	for entry := range slices.Chunk(metadata, 2) {
		m = m.bytes(14, message{}.texts(1, entry[0]).texts(2, entry[1]))
	}
	return m
}

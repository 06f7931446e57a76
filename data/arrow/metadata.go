package arrow

import (
	"encoding/binary"
	"errors"
	"io"
	"math"

	flatbuffers "github.com/google/flatbuffers/go"
)

// The library allocates whatever the counts in Arrow's metadata say, and running
// out of memory cannot be recovered from. So the metadata is checked here first.
// A read outside it panics, which columnar.Guard makes an error.

const maxMetadataBytes = 64 << 20

var errCount = errors.New("its metadata holds an impossible count")

// The positions of fields in the tables of Message.fbs, Schema.fbs and File.fbs.
const (
	messageType, messageHeader, messageBodyLength, messagePairs  = 1, 2, 3, 4
	schemaFields, schemaPairs                                    = 1, 2
	fieldChildren, fieldPairs                                    = 5, 6
	batchLength, batchVariadicCounts                             = 0, 4
	dictionaryData                                               = 1
	footerSchema, footerDictionaries, footerBatches, footerPairs = 1, 2, 3, 4
)

// A node is a FlatBuffers table.
type node struct{ flatbuffers.Table }

func root(metadata []byte) node {
	return node{flatbuffers.Table{Bytes: metadata[:len(metadata):len(metadata)], Pos: flatbuffers.GetUOffsetT(metadata)}}
}

// offset returns where a field is in the table, or 0 if it is absent.
func (n node) offset(field int) flatbuffers.UOffsetT {
	return flatbuffers.UOffsetT(n.Offset(flatbuffers.VOffsetT(4 + 2*field)))
}

func (n node) at(position flatbuffers.UOffsetT) node {
	return node{flatbuffers.Table{Bytes: n.Bytes, Pos: n.Indirect(position)}}
}

func (n node) child(field int) node { return n.at(n.Pos + n.offset(field)) }

func (n node) integer(field int) int64 { return n.GetInt64Slot(flatbuffers.VOffsetT(4+2*field), 0) }

// vector returns the position of each element of the given size, which must all be there.
func (n node) vector(field, size int) (positions []flatbuffers.UOffsetT) {
	offset := n.offset(field)
	if offset == 0 {
		return nil
	}
	start, count := n.Vector(offset), n.VectorLen(offset)
	if count < 0 || count > len(n.Bytes[start:])/size {
		panic("a list is longer than the metadata")
	}
	for k := range count {
		positions = append(positions, start+flatbuffers.UOffsetT(k*size))
	}
	return positions
}

// checkFields checks a schema's fields or a field's children, and its list of
// keys and values. budget is how many more fields the metadata could hold.
func checkFields(n node, children, pairs, depth int, budget *int) error {
	const maxDepth = 64
	n.vector(pairs, 4)
	for _, position := range n.vector(children, 4) {
		if *budget--; *budget < 0 || depth > maxDepth {
			return errCount
		}
		if err := checkFields(n.at(position), fieldChildren, fieldPairs, depth+1, budget); err != nil {
			return err
		}
	}
	return nil
}

func checkSchema(schema node) error {
	budget := len(schema.Bytes) / 4
	return checkFields(schema, schemaFields, schemaPairs, 0, &budget)
}

// checkMessage returns the bytes in a message's body, and its rows if it is a record batch.
func checkMessage(metadata []byte) (body, rows int64, err error) {
	const schema, dictionary, records = 1, 2, 3
	message := root(metadata)
	message.vector(messagePairs, 4)
	body, header := message.integer(messageBodyLength), message.child(messageHeader)
	switch message.GetByteSlot(4+2*messageType, 0) {
	case schema:
		return body, 0, checkSchema(header)
	case dictionary:
		header = header.child(dictionaryData)
	case records:
		rows = header.integer(batchLength)
	default:
		return 0, 0, errors.New("it holds something other than a table, such as a tensor")
	}
	for _, position := range header.vector(batchVariadicCounts, 8) {
		if uint64(header.GetInt64(position)) > uint64(len(metadata)) {
			return 0, 0, errCount
		}
	}
	if rows < 0 || rows > math.MaxInt32 {
		return 0, 0, errCount
	}
	return body, rows, nil
}

// readMessage returns the start of a message: a marker, a length, and that much
// metadata, of which there is none at the end of a stream.
func readMessage(r io.Reader) (start, metadata []byte, err error) {
	start = make([]byte, 8)
	if _, err := io.ReadFull(r, start); err != nil {
		return nil, nil, err
	}
	size := binary.LittleEndian.Uint32(start[4:])
	if string(start[:4]) != streamMagic || size > maxMetadataBytes {
		return nil, nil, errors.New("a message does not begin as those of Arrow 0.15 and later do")
	}
	start = append(start, make([]byte, size)...)
	if _, err = io.ReadFull(r, start[8:]); errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	return start, start[8:], err
}

// checkFile checks a file's footer and each message that it lists, and returns the number of rows.
func checkFile(file *io.SectionReader) (total int64, err error) {
	end := make([]byte, 4+len("ARROW1"))
	footerEnd := file.Size() - int64(len(end))
	if _, err := file.ReadAt(end, max(footerEnd, 0)); err != nil && !errors.Is(err, io.EOF) {
		return 0, err
	}
	size := int64(binary.LittleEndian.Uint32(end))
	if string(end[4:]) != "ARROW1" || size > min(footerEnd, maxMetadataBytes) {
		return 0, errors.New("it does not end as an Arrow file does")
	}
	metadata := make([]byte, size)
	if _, err := file.ReadAt(metadata, footerEnd-size); err != nil {
		return 0, err
	}
	const blockBytes = 24 // the first eight are the message's offset
	footer := root(metadata)
	footer.vector(footerPairs, 4)
	for _, block := range append(footer.vector(footerDictionaries, blockBytes), footer.vector(footerBatches, blockBytes)...) {
		_, metadata, err := readMessage(io.NewSectionReader(file, footer.GetInt64(block), file.Size()))
		if err != nil {
			return 0, err
		}
		_, rows, err := checkMessage(metadata)
		if total += rows; err != nil {
			return 0, err
		}
	}
	return total, checkSchema(footer.child(footerSchema))
}

// A checkedStream passes on a stream, having checked each message's metadata.
type checkedStream struct {
	reader   io.Reader
	start    []byte // of the current message, not yet passed on
	body     int64  // bytes of it not yet passed on
	bytes    int64  // up to the end of it
	unmarked bool   // the stream ended between two messages
}

func (s *checkedStream) Read(p []byte) (n int, err error) {
	if len(s.start) == 0 && s.body <= 0 {
		var metadata []byte
		s.start, metadata, err = readMessage(s.reader)
		if s.unmarked = errors.Is(err, io.EOF); err == nil && len(metadata) > 0 {
			s.body, _, err = checkMessage(metadata)
		}
		if s.bytes += int64(len(s.start)) + s.body; err != nil {
			return 0, err
		}
	}
	if len(s.start) > 0 {
		n = copy(p, s.start)
		s.start = s.start[n:]
		return n, nil
	}
	n, err = s.reader.Read(p[:min(int64(len(p)), s.body)])
	s.body -= int64(n)
	return n, err
}

package archive

import (
	"io"
	"strconv"
	"strings"
)

const linesExtension = ".txt"

// Lines adds a list of texts, one a line, which reads many times faster than JSON.
// A text that holds a line break or begins with a double quote is quoted as in Go.
func (c *Contents) Lines(name string, texts []string) {
	c.add(name, linesExtension, func(entry io.Writer) error {
		size := len(texts)
		for _, text := range texts {
			size += len(text)
		}
		lines := make([]byte, 0, size)
		for _, text := range texts {
			if strings.HasPrefix(text, `"`) || strings.Contains(text, "\n") {
				text = strconv.Quote(text)
			}
			lines = append(append(lines, text...), '\n')
		}
		_, err := entry.Write(lines)
		return err
	})
}

// Lines reads a list of texts.
func (r *Reader) Lines(name string) []string {
	all := string(r.bytes(name + linesExtension))
	texts := make([]string, 0, strings.Count(all, "\n"))
	for line := range strings.Lines(all) {
		text := strings.TrimSuffix(line, "\n")
		if strings.HasPrefix(text, `"`) {
			var err error
			text, err = strconv.Unquote(text)
			r.Fail(err)
		}
		texts = append(texts, text)
	}
	return texts
}

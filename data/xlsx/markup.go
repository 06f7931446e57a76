package xlsx

import (
	"bytes"
	"html"
	"regexp"
	"strconv"
	"strings"

	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/xml"
)

// A markup walks the elements of one part of a workbook. Its lexer neither allocates nor
// copies, which makes a sheet ten times as quick to read as with the row iterator of excelize.
type markup struct{ *xml.Lexer }

func newMarkup(part []byte) markup { return markup{xml.NewLexer(parse.NewInputBytes(part))} }

// name returns that of the last tag, without its namespace.
func (m markup) name() []byte {
	name := m.Text()
	return name[bytes.IndexByte(name, ':')+1:]
}

// attributes hands over each attribute of the tag just begun, and reports whether content follows.
func (m markup) attributes(use func(name, value []byte)) bool {
	for {
		token, _ := m.Next()
		if token != xml.AttributeToken {
			return token == xml.StartTagCloseToken
		}
		if quoted := m.AttrVal(); use != nil && len(quoted) >= 2 {
			use(m.Text(), quoted[1:len(quoted)-1])
		}
	}
}

// content appends the text of the element just begun, which holds no other.
func (m markup) content(text []byte) []byte {
	for open := m.attributes(nil); open; {
		switch token, _ := m.Next(); token {
		case xml.TextToken:
			if raw := m.Text(); bytes.ContainsAny(raw, "&\r") {
				text = append(text, html.UnescapeString(strings.ReplaceAll(string(raw), "\r\n", "\n"))...)
			} else {
				text = append(text, raw...)
			}
		case xml.CDATAToken:
			text = append(text, m.Text()...)
		case xml.CommentToken:
		default:
			open = false
		}
	}
	return text
}

// escape matches how a string holds a character that XML cannot: ECMA-376 part 1, 22.9.2.19.
var escape = regexp.MustCompile(`_x[0-9A-Fa-f]{4}_`)

// richText joins the runs of the string element just begun, less any guide to their sound.
func (m markup) richText() string {
	var text []byte
	end, spoken := m.name(), false
	for open := m.attributes(nil); open; {
		token, _ := m.Next()
		switch name := m.name(); {
		case token == xml.ErrorToken, token == xml.EndTagToken && bytes.Equal(name, end):
			open = false
		case token != xml.StartTagToken && token != xml.EndTagToken:
		case string(name) == "rPh":
			spoken = token == xml.StartTagToken && m.attributes(nil)
		case string(name) == "t" && token == xml.StartTagToken && !spoken:
			text = m.content(text)
		}
	}
	if !bytes.Contains(text, []byte("_x")) {
		return string(text)
	}
	return escape.ReplaceAllStringFunc(string(text), func(code string) string {
		character, _ := strconv.ParseUint(code[2:6], 16, 16)
		return string(rune(character))
	})
}

// sharedStrings returns the strings that cells refer to by number.
func sharedStrings(part []byte) []string {
	var all []string
	for m := newMarkup(part); ; {
		switch token, _ := m.Next(); {
		case token == xml.ErrorToken:
			return all
		case token == xml.StartTagToken && string(m.name()) == "si":
			all = append(all, m.richText())
		}
	}
}

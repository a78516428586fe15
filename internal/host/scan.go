package host

import (
	"bytes"
	"encoding/json"
	"errors"
	"unicode/utf8"
)

var errNotObject = errors.New("not a complete JSON object")

// Members calls visit for each member of a JSON object, with slices of data.
// It finds where a value ends and does not check what is inside, so a tool
// result of many megabytes costs one search for quotes and no copy.
func Members(data []byte, visit func(key string, value []byte)) error {
	rest, ok := cut(data, '{')
	if !ok {
		return errNotObject
	}
	for first := true; ; first = false {
		if tail, ok := cut(rest, '}'); ok && len(trim(tail)) == 0 {
			return nil
		}
		if !first {
			if rest, ok = cut(rest, ','); !ok {
				return errNotObject
			}
		}
		var key, value []byte
		if key, rest = next(rest); len(key) == 0 || key[0] != '"' {
			return errNotObject
		}
		if rest, ok = cut(rest, ':'); !ok {
			return errNotObject
		}
		if value, rest = next(rest); len(value) == 0 {
			return errNotObject
		}
		visit(String(key), value)
	}
}

// String decodes a JSON string. Any other value gives "".
func String(value []byte) string {
	if len(value) < 2 || value[0] != '"' {
		return ""
	}
	if bytes.IndexByte(value, '\\') < 0 && utf8.Valid(value) {
		return string(value[1 : len(value)-1])
	}
	var s string
	_ = json.Unmarshal(value, &s) // a malformed string is no string
	return s
}

func trim(data []byte) []byte { return bytes.TrimLeft(data, " \t\r\n") }

func cut(data []byte, c byte) ([]byte, bool) { return bytes.CutPrefix(trim(data), []byte{c}) }

// next splits off the first value, which is empty if it does not end.
func next(data []byte) (value, rest []byte) {
	data = trim(data)
	depth := 0
	for i := 0; i < len(data); i++ {
		switch c := data[i]; {
		case c == '"':
			if i = closingQuote(data, i); i < 0 {
				return nil, nil
			}
		case c == '{' || c == '[':
			depth++
		case (c == '}' || c == ']') && depth > 0:
			depth--
		case depth == 0 && endsScalar(c):
			return data[:i:i], data[i:]
		default:
			continue
		}
		if depth == 0 {
			return data[: i+1 : i+1], data[i+1:]
		}
	}
	return nil, nil
}

// endsScalar reports whether c cannot be part of a number, true, false or null.
func endsScalar(c byte) bool { return c == ',' || c == '}' || c == ']' || c <= ' ' }

func closingQuote(data []byte, open int) int {
	for i := open; ; {
		n := bytes.IndexByte(data[i+1:], '"')
		if n < 0 {
			return -1
		}
		i += n + 1
		slashes := 0
		for data[i-1-slashes] == '\\' {
			slashes++
		}
		if slashes%2 == 0 {
			return i
		}
	}
}

package shell

import (
	"errors"
	"runtime"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// maxCodeLength bounds the memory of a syntax tree.
const maxCodeLength = 2 << 20

// parse reads code as bash, or else as zsh, which agents get on macOS.
func parse(code string) (*syntax.File, bool) {
	if len(code) > maxCodeLength {
		return nil, false
	}
	for _, dialect := range []syntax.LangVariant{syntax.LangBash, syntax.LangZsh} {
		file, err := syntax.NewParser(syntax.Variant(dialect)).Parse(&shallowReader{rest: code}, "")
		if err == nil || errors.Is(err, errTooDeep) {
			return file, err == nil
		}
	}
	return nil, false
}

var errTooDeep = errors.New("nested too deeply")

// A shallowReader ends a parse whose stack has grown far past any real
// command's, or that has met too many commands to keep. The parser recurses
// without a limit of its own, and reads a kilobyte at a time.
type shallowReader struct {
	rest       string
	reads      int
	separators int
}

func (r *shallowReader) Read(p []byte) (int, error) {
	const maxStackDepth = 2000
	r.reads++
	if r.reads > 2 && runtime.Callers(maxStackDepth, make([]uintptr, 1)) > 0 {
		return 0, errTooDeep
	}
	n, err := strings.NewReader(r.rest).Read(p)
	for _, b := range p[:n] {
		if b == ';' || b == '&' || b == '|' || b == '\n' {
			r.separators++
		}
	}
	r.rest = r.rest[n:]
	if r.separators > 2*maxSteps {
		return 0, errTooDeep
	}
	return n, err
}

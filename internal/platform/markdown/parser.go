package markdown

import (
	"bytes"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/text"
	"github.com/yuin/goldmark/v2/util"
)

// newParser has goldmark's parsers for the blocks that Read tells apart, and none for inline markup.
func newParser(comments bool) parser.Parser {
	blocks := []parser.BlockParser{
		oneItemList{parser.NewListParser()},
		childlessItem{parser.NewListItemParser()},
		parser.NewATXHeadingParser(),
		startingWith{parser.NewFencedCodeBlockParser(), []string{"```", "~~~"}},
		parser.NewParagraphParser(),
	}
	if comments {
		// Other HTML stays prose, so that a tag hides nothing below it.
		blocks = append(blocks, startingWith{parser.NewHTMLBlockParser(), []string{"<!--"}})
	}
	options := []parser.Option{parser.WithDefaultParsers(false)}
	for priority, block := range blocks {
		options = append(options, parser.WithBlockParsers(util.Prioritized(block, priority)))
	}
	return parser.New(options...)
}

// oneItemList ends a list with its first line, so that each item is a block of the document.
type oneItemList struct{ parser.BlockParser }

func (oneItemList) Continue(ast.Node, text.Reader, parser.Context) parser.State { return parser.Close }

// childlessItem takes what follows a bullet as text, even another bullet.
type childlessItem struct{ parser.BlockParser }

func (p childlessItem) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	item, _ := p.BlockParser.Open(parent, reader, pc)
	return item, parser.NoChildren
}

// startingWith opens a block only at a line that has one of the prefixes, without an indent.
type startingWith struct {
	parser.BlockParser
	prefixes []string
}

func (p startingWith) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	line, _ := reader.PeekLine()
	for _, prefix := range p.prefixes {
		if bytes.HasPrefix(line, []byte(prefix)) {
			return p.BlockParser.Open(parent, reader, pc)
		}
	}
	return nil, parser.NoChildren
}

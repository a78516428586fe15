package mcp

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"unicode"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/belay/belay/internal/host"
	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/platform/text"
	"github.com/belay/belay/internal/project/approval"
)

// What one dialog holds. An item is shown whole or left for later.
const (
	maxItems   = 20
	maxMessage = 16_000
)

// everything is the field that stands for all items but the deliberate ones.
// Its name sorts before every id, so that forms show it first.
const everything = "*"

type object = map[string]any

// ask shows items in one form, and returns the seals of those that the person
// ticked. A client may accept a form by itself, so an answer without a tick is a no.
func ask(ctx context.Context, c *call, items []approval.Item) (accepted []string, err error) {
	style := c.traits().Form
	message, fields, shown := form(style, items)
	if len(shown) == 0 {
		return nil, errors.New("it is too long to show in a dialog")
	}
	reply, err := c.request.Session.Elicit(ctx,
		&sdk.ElicitParams{Message: message, RequestedSchema: object{"type": "object", "properties": fields}})
	if err != nil {
		return nil, fmt.Errorf("no dialog could be shown (%w)", err)
	}
	if reply.Action != "accept" {
		return nil, errors.New("the dialog was closed or declined, or this session cannot show one")
	}
	all := style != host.PagePerField && reply.Content[everything] == true
	for _, item := range shown {
		if reply.Content[item.ID] == true || all && !item.Deliberate {
			accepted = append(accepted, item.Seal())
		}
	}
	if len(accepted) == 0 {
		return nil, errors.New("the user ticked nothing")
	}
	return accepted, nil
}

// form lays items out so that the host shows all of their text.
func form(style host.Form, items []approval.Item) (message string, fields object, shown []approval.Item) {
	if style == host.PagePerField {
		return pages(items)
	}
	message, shown = compose(items)
	fields = object{}
	for _, item := range shown {
		fields[item.ID] = object{"type": "boolean", "title": i18n.F("Approve %s", text.Cut(heading(item, item.Word()), 50))}
		// Only the list of fields is shown whole, so each line is a field, whose value is ignored.
		if style == host.ScrollingFields {
			for i, row := range rows(item) {
				fields[fmt.Sprintf("%s.%05d", item.ID, i)] = object{"type": "boolean", "title": "| " + row}
			}
		}
	}
	if len(shown) > 1 {
		fields[everything] = object{"type": "boolean", "title": i18n.T("Approve all")}
	}
	return message, fields, shown
}

// pages is the form for host.PagePerField. It leaves out an item that does not fit a page.
func pages(items []approval.Item) (message string, fields object, shown []approval.Item) {
	const maxRows = 13 // what a terminal of 24 lines has left
	fields = object{}
	for _, item := range items {
		if lines := rows(item); len(lines) <= maxRows && len(shown) < maxItems {
			fields[item.ID] = object{"type": "boolean", "default": false,
				"title": i18n.F("Approve %s", item.Word()+" "+item.ID), "description": strings.Join(lines, "\n")}
			shown = append(shown, item)
		}
	}
	return i18n.T("belay: approve these?"), fields, shown
}

// rows breaks all of an item's text into lines that fit a terminal of 80
// columns beside a form's own text. Beyond ASCII, a character may take two.
func rows(item approval.Item) (lines []string) {
	const columns = 60
	for line := range strings.Lines(text.Plain(item.Title + "\n" + item.Detail)) {
		line = strings.ReplaceAll(strings.TrimRight(line, " \t\r\n"), "\t", "  ")
		start, width := 0, 0
		for i, r := range line {
			if width >= columns || width >= columns-12 && line[i-1] == ' ' {
				lines, start, width = append(lines, line[start:i]), i, 0
			}
			if width++; r > unicode.MaxASCII {
				width++
			}
		}
		if line != "" {
			lines = append(lines, line[start:])
		}
	}
	return lines
}

// compose writes a message with as many whole items as fit.
func compose(items []approval.Item) (message string, shown []approval.Item) {
	message = i18n.T("belay: approve these?")
	for _, item := range items {
		part := "\n\n" + heading(item, item.Word())
		if detail := strings.TrimSpace(text.Plain(item.Detail)); detail != "" {
			part += "\n" + text.Indent(detail, "  ")
		}
		if item.Deliberate {
			part += "\n  " + i18n.T("Accepted only by its own tick.")
		}
		if len(shown) < maxItems && len(message)+len(part) <= maxMessage {
			message, shown = message+part, append(shown, item)
		}
	}
	return message, shown
}

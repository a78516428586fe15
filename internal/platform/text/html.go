package text

import (
	"html/template"
	"strings"
)

// HTML escapes a sentence, and sets what stands between two backticks as code.
// A translation can thus move a command within its sentence, and holds no markup.
func HTML(sentence string) template.HTML {
	var out strings.Builder
	for rest := template.HTMLEscapeString(sentence); ; {
		parts := strings.SplitN(rest, "`", 3)
		if len(parts) < 3 {
			return template.HTML(out.String() + rest) //nolint:gosec // All of it is escaped.
		}
		out.WriteString(parts[0] + "<code>" + parts[1] + "</code>")
		rest = parts[2]
	}
}

package warn

import (
	"strings"

	"github.com/belay/belay/internal/platform/markdown"
)

// Unfinished says how a subagent's report falls short, as "is empty" or "looks
// cut off", or returns "". A short report is fine: "LGTM" is an answer.
func Unfinished(report string) string {
	report = strings.TrimSpace(report)
	lower := strings.ToLower(report)
	if report == "" || len(report) < 80 && report[0] == '(' && containsAny(lower, "no output", "no content") {
		return "is empty"
	}
	lines := markdown.Read(report)
	final := lines[len(lines)-1]
	last := strings.TrimSpace(lower[strings.LastIndexByte(lower, '\n')+1:])
	inCodeBlock := final.Kind == markdown.Code && !final.Opens && !final.Closes
	endsInError := strings.HasPrefix(last, "api error") || strings.HasPrefix(last, "[request interrupted") ||
		strings.HasSuffix(last, "truncated]")
	cut := inCodeBlock || endsInError
	for _, end := range [...]string{",", " the", " and", " because", " of", " an"} {
		cut = cut || strings.HasSuffix(last, end)
	}
	if cut || strings.HasSuffix(last, ":") && containsAny(last, "let me ", "i'll ", "i will ") {
		return "looks cut off"
	}
	return ""
}

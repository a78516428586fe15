package memoryhook

import (
	"errors"
	"fmt"
	"strings"

	"github.com/belay/belay/internal/host/hosts"
	"github.com/belay/belay/internal/memory/rule"
	"github.com/belay/belay/internal/platform/text"
	"github.com/belay/belay/internal/project"
	"github.com/belay/belay/internal/project/session"
)

// Answered returns quote as the caller's user wrote it, in whole sentences. An
// answer may be one word, if that is all of the user's latest message.
func Answered(who session.Caller, p *project.Project, quote string) (string, error) {
	if _, agent := hosts.AboveServer(p.Home); agent != "" {
		return "", errors.New("an agent started this session, so its prompts are not the user's words")
	}
	prompts, err := typedPrompts(who, p)
	if errors.Is(err, errNoPrompts) {
		return "", errNoPrompts
	} else if err != nil {
		return "", err
	}
	bare := func(s string) string { return strings.Trim(s, " \t\r\n.!。\"“”") }
	if n := len(prompts); n > 0 && bare(quote) != "" && strings.EqualFold(bare(prompts[n-1]), bare(quote)) {
		return text.Cut(prompts[n-1], 600), nil
	}
	said, err := rule.Quoted(quote, prompts)
	if errors.Is(err, rule.ErrUnsaid) {
		return "", fmt.Errorf("the user did not write %q in this session; quote their message exactly", text.Cut(quote, 80))
	}
	return said, err
}

package setup

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strconv"

	"github.com/belay/belay/internal/host/hookjson"
	"github.com/belay/belay/internal/host/jsonedit"
	"github.com/belay/belay/internal/platform/i18n"
)

// foreign is the handler that a step of the kind stepHooks takes out.
func (s step) foreign() hookjson.Foreign {
	f := hookjson.Foreign{Event: s.Key, Group: s.Group, Matcher: s.Matcher, Handler: s.Handler, Twins: s.Twins}
	if len(s.Splices) > 0 {
		f.Before, f.After = s.Splices[0].Before, s.Splices[0].After
	}
	return f
}

// planCut notes how the handler's list will change.
func (s *step) planCut() error {
	return rewrite(s.File, func(body string) (string, error) {
		if err := jsonedit.Valid(body); err != nil {
			return "", fmt.Errorf("%s: %w", s.File, err)
		}
		f := s.foreign()
		found, followed := f.Plan(body)
		if !found {
			return "", fmt.Errorf("%s: %w", s.File, errChanged)
		}
		if followed && s.truster != "" {
			return "", i18n.Errorf("%s: %s would stop trusting the %s hook that follows this tool's in one group; "+
				"take the tool's out by hand", s.File, s.truster, s.Key)
		}
		s.Splices, s.Twins = []splice{{f.Before, f.After}}, f.Twins
		return body, nil
	})
}

func (s step) hooksOff(body string) (string, error) {
	if err := jsonedit.Valid(body); err != nil {
		return "", err
	}
	if next, ok := s.foreign().TakeOut(body); ok {
		return next, nil
	}
	return "", errChanged
}

func (s step) hooksOn(body string) (string, error) {
	if err := jsonedit.Valid(body); err != nil {
		return "", err
	}
	return s.foreign().PutBack(body)
}

// setPlugin flips a plugin's switch. One that was uninstalled meanwhile stays away.
func (s step) setPlugin(body string, on bool) (string, error) {
	value := strconv.FormatBool(on)
	if filepath.Ext(s.File) == ".toml" {
		table := regexp.MustCompile(`(?m)^[ \t]*\[plugins\.["']` + regexp.QuoteMeta(s.Key) +
			`["']\][^\[]*?^[ \t]*enabled[ \t]*=[ \t]*(true|false)`)
		if at := table.FindStringSubmatchIndex(body); at != nil {
			return body[:at[2]] + value + body[at[3]:], nil
		}
	} else if err := jsonedit.Valid(body); err != nil {
		return "", err
	} else if node := jsonedit.Parse(body).Get("enabledPlugins").Get(s.Key); node.Kind != 0 {
		return node.Replace(body, value), nil
	}
	if on {
		return body, nil
	}
	return "", i18n.Errorf("found no switch for the plugin %s; switch it off by hand", s.Key)
}

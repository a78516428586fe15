package contextcost

import (
	"fmt"

	"github.com/belay/belay/internal/host/hookjson"
	"github.com/belay/belay/internal/host/hosts"
	"github.com/belay/belay/internal/host/jsonedit"
	"github.com/belay/belay/internal/host/survey"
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

// setPlugin flips a plugin's switch. It adds none for a plugin that was uninstalled meanwhile.
func (s step) setPlugin(body string, on bool) (string, error) {
	for _, h := range hosts.With[survey.Host]() { // a stored step does not name its host
		if changed, found, err := h.SwitchPlugin(s.File, body, s.Key, on); found || err != nil {
			return changed, err
		}
	}
	if on {
		return body, nil
	}
	return "", i18n.Errorf("found no switch for the plugin %s; switch it off by hand", s.Key)
}

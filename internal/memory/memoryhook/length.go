package memoryhook

import (
	"github.com/belay/belay/internal/host"
	"github.com/belay/belay/internal/platform/i18n"
)

// A session is long at three quarters of the model's window, which is before
// either host compacts by itself, or after so many prompts. Claude Code's hooks
// and transcript do not give the window.
const (
	longTokens  = 150_000
	longPrompts = 50
)

const fileNudged = "nudged" // the user has heard that the session is long

// nudge tells the user, once, that the session is long. Prompts counts those
// before this one since the context was last fresh; with none, the transcript
// still describes the context before compaction.
func (h Handler) nudge(prompts int) error {
	if prompts == 0 || !h.Settings().Advice || h.Folder.Has(fileNudged) {
		return nil
	}
	var why string
	switch used, window := host.ContextUse(h.Host, h.Event.Transcript); {
	case window > 0 && used*4 >= window*3:
		why = i18n.F("%d%% of the model's context", min(100, used*100/window))
	case window == 0 && used >= longTokens:
		why = i18n.F("%dk tokens of context", used/1000)
	case prompts+1 >= longPrompts:
		why = i18n.Count(prompts+1, "%d prompt")
	default:
		return nil
	}
	h.Tell(i18n.F("this session is long (%s). At a good point, say \"wrap up\" and start a new one, or run /compact.",
		why))
	_, err := h.Folder.Touch(fileNudged, "")
	return err
}

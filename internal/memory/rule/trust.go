package rule

import "github.com/belay/belay/internal/platform/i18n"

// trust fits the profile's autonomy to the host's permission mode, which the
// user chose later and for this very session. It is empty where the two cannot
// disagree: autonomy is unset, or the host asks as usual.
func (p Profile) trust(mode string) i18n.Text {
	if p.Packs["autonomy"] == "" {
		return ""
	}
	const safety = " Still ask before what cannot be undone; the user's rules and belay's guard hold."
	switch mode {
	case "plan":
		return "The host is in plan mode, which outranks the working style: change nothing until the user accepts a plan."
	case "acceptEdits":
		return "The host accepts edits unasked, so edits within the request need no confirmation." + safety
	case "auto", "bypassPermissions":
		return "The host runs tools unasked, so routine edits and commands within the request need no confirmation." + safety
	case "dontAsk":
		return "The host refuses what was not allowed beforehand: do what is allowed, and report the rest without working " +
			"around it."
	}
	return ""
}

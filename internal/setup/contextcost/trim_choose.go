package contextcost

import (
	"slices"
	"strings"

	"github.com/belay/belay/internal/platform/i18n"
)

// Awake leaves out the trims that are snoozed.
func Awake(trims []Trim) []Trim {
	return slices.DeleteFunc(slices.Clone(trims), func(t Trim) bool { return t.Snoozed })
}

// ChooseTrims picks the trims with these IDs, or without any, all that are not snoozed.
func ChooseTrims(trims []Trim, ids []string) ([]Trim, error) {
	if len(ids) == 0 {
		return Awake(trims), nil
	}
	for _, id := range ids {
		if !slices.ContainsFunc(trims, func(t Trim) bool { return strings.EqualFold(t.ID, id) }) {
			return nil, i18n.Errorf("no trim has the ID %q; belay doctor --context lists them", id)
		}
	}
	return slices.DeleteFunc(slices.Clone(trims), func(t Trim) bool {
		return !slices.ContainsFunc(ids, func(id string) bool { return strings.EqualFold(t.ID, id) })
	}), nil
}

package rule

import "github.com/belay/belay/internal/platform/i18n"

// glossed gives the name of an axis or a pack in the user's language and in
// English, which is what a flag takes.
func glossed(name string) string {
	said := i18n.Among(name,
		"axis|quality", "axis|autonomy", "axis|judgement", "axis|communication",
		"pack|unset", "pack|balanced", "pack|careful", "pack|fast", "pack|ask",
		"pack|independent", "pack|minimal", "pack|structural", "pack|brief", "pack|detailed")
	if said == name {
		return name
	}
	return said + "(" + name + ")"
}

func facetWord(name string) string {
	return i18n.Among(name,
		"facet|verification", "facet|stopping", "facet|caution", "facet|independence", "facet|assumptions", "facet|scope",
		"facet|initiative",
		"facet|minimalism", "facet|abstraction", "facet|evidence", "facet|verbosity", "facet|structure", "facet|teaching")
}

// Standing is the entry's state, for a person.
func (e Entry) Standing() string {
	if e.State == "replaced" {
		return i18n.F("replaced by %s", e.ReplacedBy)
	}
	return i18n.Among(e.State, "rule|active", "rule|suppressed")
}

// About is the rule's category, for a person.
func (r Rule) About() string {
	return i18n.Among(r.Category, "category|workflow", "category|code", "category|voice", "category|safety",
		"category|identity", "category|preference")
}

// HowSure is the rule's confidence, for a person.
func (r Rule) HowSure() string {
	return i18n.Among(r.Sureness(), "confidence|low", "confidence|medium", "confidence|high")
}

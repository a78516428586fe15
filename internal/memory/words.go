package memory

import "github.com/belay/belay/internal/platform/i18n"

// Word is the kind for a person.
func (k Kind) Word() string {
	return i18n.Among(string(k), "memory|fact", "memory|solution", "memory|note", "memory|preference", "memory|turn")
}

// Word is the stage for a person.
func (s Stage) Word() string {
	return i18n.Among(string(s), "stage|experiment", "stage|candidate", "stage|verified", "stage|proven")
}

// Word is the status for a person.
func (s Status) Word() string {
	return i18n.Among(string(s), "memory|active", "memory|superseded", "memory|refuted", "memory|retired")
}

// Word is the judgement for a person.
func (j Judgement) Word() string {
	return i18n.Among(string(j), "judgement|confirmed", "judgement|refuted", "judgement|ambiguous", "judgement|helped",
		"judgement|unhelpful")
}

// Word is the outcome for a person.
func (o Outcome) Word() string {
	return i18n.Among(string(o), "fate|stored", "fate|strengthened", "fate|refused")
}

func roleWord(role string) string { return i18n.Among(role, "role|user", "role|assistant") }

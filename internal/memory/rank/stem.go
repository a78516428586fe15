package rank

import "strings"

// stem reduces a lower-case English word by Porter's rules, after mapping an
// irregular form to its base. Other words pass unchanged.
func stem(w string) string {
	if len(w) < 3 || strings.ContainsFunc(w, func(r rune) bool { return r < 'a' || r > 'z' }) {
		return w
	}
	if base, ok := irregular()[w]; ok {
		w = base
	}
	w = inflection(w)
	w = swap(w, 0, "ational", "ate", "tional", "tion", "enci", "ence", "anci", "ance", "izer", "ize", "bli", "ble",
		"alli", "al",
		"entli", "ent", "eli", "e", "ousli", "ous", "ization", "ize", "ation", "ate", "ator", "ate", "alism", "al",
		"iveness", "ive",
		"fulness", "ful", "ousness", "ous", "aliti", "al", "iviti", "ive", "biliti", "ble", "logi", "log")
	w = swap(w, 0, "icate", "ic", "ative", "", "alize", "al", "iciti", "ic", "ical", "ic", "ful", "", "ness", "")
	w = swap(w, 1, "al", "", "ance", "", "ence", "", "er", "", "ic", "", "able", "", "ible", "", "ant", "", "ement",
		"", "ment", "",
		"ent", "", "sion", "s", "tion", "t", "ou", "", "ism", "", "ate", "", "iti", "", "ous", "", "ive", "", "ize", "")
	if base, ok := strings.CutSuffix(w, "e"); ok && (measure(base) > 1 || measure(base) == 1 && !short(base)) {
		w = base
	}
	if strings.HasSuffix(w, "ll") && measure(w) > 1 {
		w = w[:len(w)-1]
	}
	return w
}

// inflection takes off plurals, -ed and -ing.
func inflection(w string) string {
	w = swap(w, -1, "sses", "ss", "ies", "i", "ss", "ss", "s", "")
	base, ok := strings.CutSuffix(w, "ed")
	if !ok {
		base, ok = strings.CutSuffix(w, "ing")
	}
	if n := len(base); strings.HasSuffix(w, "eed") {
		w = swap(w, 0, "eed", "ee")
	} else if ok && n > 1 && strings.ContainsAny(base, "aeiouy") {
		switch end := base[n-2:]; {
		case end == "at" || end == "bl" || end == "iz" || measure(base) == 1 && short(base):
			w = base + "e"
		case end[0] == end[1] && !strings.Contains("aeioulsz", end[1:]):
			w = base[:n-1]
		default:
			w = base
		}
	}
	if base, ok := strings.CutSuffix(w, "y"); ok && len(base) > 1 {
		w = base + "i"
	}
	return w
}

// swap replaces the first of the paired endings that w has, if the measure of the rest exceeds least.
func swap(w string, least int, pairs ...string) string {
	for i := 0; i < len(pairs); i += 2 {
		if ending := pairs[i]; len(w) > len(ending) && w[len(w)-1] == ending[len(ending)-1] && strings.HasSuffix(w, ending) {
			if base := w[:len(w)-len(ending)]; measure(base) > least {
				return base + pairs[i+1]
			}
			break
		}
	}
	return w
}

func vowel(w string, i int) bool {
	return strings.IndexByte("aeiou", w[i]) >= 0 || w[i] == 'y' && i > 0 && !vowel(w, i-1)
}

// measure counts the places where a consonant follows a vowel.
func measure(w string) (m int) {
	for i := 1; i < len(w); i++ {
		if vowel(w, i-1) && !vowel(w, i) {
			m++
		}
	}
	return m
}

// short reports an ending like that of "hop".
func short(w string) bool {
	n := len(w)
	return n > 2 && !vowel(w, n-3) && vowel(w, n-2) && !vowel(w, n-1) && !strings.Contains("wxy", w[n-1:])
}

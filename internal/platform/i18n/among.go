package i18n

import "strings"

// Among translates a value that is stored in English, such as a state, and
// leaves an unknown one as it is. Each of the known is written "context|value",
// since one English word can need several Korean ones.
func Among(value string, known ...Text) string {
	for _, key := range known {
		if _, word, _ := strings.Cut(string(key), "|"); word == value {
			if said := key.String(); said != string(key) {
				return said
			}
		}
	}
	return value
}

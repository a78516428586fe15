package confine

import "strings"

// Profile returns the rules in the language of macOS's sandbox, where the last rule that matches wins.
func (r Rules) Profile() string {
	quoter := strings.NewReplacer(`\`, `\\`, `"`, `\"`)
	lines := []string{"(version 1)", "(allow default)"}
	for _, path := range r.Protected {
		lines = append(lines, `(deny file-write* (subpath "`+quoter.Replace(path)+`"))`)
	}
	for _, path := range r.Open {
		lines = append(lines, `(allow file-write* (subpath "`+quoter.Replace(path)+`"))`)
	}
	return strings.Join(lines, "\n")
}

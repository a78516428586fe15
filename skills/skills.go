// Package skills holds the pages that teach an agent how to talk with the user
// about belay's work. A folder named belay-* with a SKILL.md is a skill.
package skills

import (
	"embed"
	"path"
)

// File is the name that every host looks for in a skill's folder.
const File = "SKILL.md"

//go:embed belay-*/SKILL.md
var files embed.FS

// A Skill is one page, with its front matter.
type Skill struct{ Name, Text string }

// All returns the skills in the order of their names.
func All() (all []Skill) {
	folders, _ := files.ReadDir(".") // embedded files always read
	for _, folder := range folders {
		text, _ := files.ReadFile(path.Join(folder.Name(), File))
		all = append(all, Skill{folder.Name(), string(text)})
	}
	return all
}

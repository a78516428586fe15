// Package javascript names the parts of JavaScript and TypeScript source, and says which of them a change touches.
package javascript

import "github.com/belay/belay/internal/check/footprint"

// Language is what a top unit names to have its keys traced by this package.
const Language = "javascript"

var (
	// Files belongs in the Lists of a top unit. It is touched when a source file comes or goes.
	Files = code(".", "<javascript files>")
	// Types is used by whatever checks types. Any change of source or of a tsconfig touches it.
	Types = code(".", "<typescript types>")
)

// The names of keys that stand for no function.
const (
	loadedName  = "<loaded>"
	testsName   = "<tests>"
	settingName = "<setting>"
)

// Tests belongs in the Lists of a test file's unit. It is touched when tests come or go there.
func Tests(path string) footprint.Key { return code(path, testsName) }

// Setting stands for what tests can feel of a package.json or a tsconfig.
func Setting(path string) footprint.Key { return code(path, settingName) }

func code(path, name string) footprint.Key {
	return footprint.Key{Kind: footprint.Code, Path: path, Name: name}
}

package footprint

import (
	"slices"
	"strings"
)

// A Tracer knows one language. It says which keys of a record a change has touched.
type Tracer func(Change) (Touched, error)

// A Tree is files with slash-separated paths. It is safe for concurrent use.
type Tree interface {
	Files() []string // sorted
	ReadFile(path string) ([]byte, error)
}

// HasFolder reports whether a tree has a file below dir.
func HasFolder(tree Tree, dir string) bool {
	files := tree.Files()
	i, _ := slices.BinarySearch(files, dir+"/")
	return i < len(files) && strings.HasPrefix(files[i], dir+"/")
}

// A Change is the way from the tree on which a record was made to the tree that is to be judged.
// Either may be the older one.
type Change struct {
	Record   *Record
	Dir      string // the check's folder
	From, To Tree
	Files    []Changed // in any language
}

// A Changed file has another content, or was Added or Removed. A rename is two of them.
type Changed struct {
	Path           string
	Added, Removed bool
}

// Touched is a Tracer's answer. The File and Folder keys of the changed files are touched in any case.
type Touched struct {
	// Keys gives for each touched key the cause, as a short name such as "shop/tax.py: rate".
	Keys map[Key]string
	// Explained holds the changed files whose whole effect is in Keys, or in their File and Folder keys.
	// Unless no test could care about it, any other makes every test run.
	Explained map[string]bool
}

// NewTouched returns an answer with nothing in it.
func NewTouched() Touched { return Touched{Keys: map[Key]string{}, Explained: map[string]bool{}} }

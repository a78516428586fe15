package javascript

import "github.com/belay/belay/internal/check/footprint"

// An Outline is the parts of one source file. It is safe for concurrent use.
type Outline struct{ path string }

// Read outlines a file. One that it cannot read is a single part.
func Read(path string, _ []byte) *Outline { return &Outline{path: path} }

// Loaded is the key for having run the file's top level.
func (o *Outline) Loaded() footprint.Key { return code(o.path, loadedName) }

// At gives the keys for a function that began to run at a place of the source. The line counts from 1, and the
// column from 0 in UTF-16 units, or is -1 if it is not known.
func (o *Outline) At(_, _ int) []footprint.Key { return []footprint.Key{o.Loaded()} }

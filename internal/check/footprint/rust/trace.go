package rust

import (
	"path"

	"github.com/belay/belay/internal/check/footprint"
)

// Language is the name of Trace in a record.
const Language = "rust"

// The names of the Code keys.
const (
	placeKey   = "all"     // all that lies at or below its path
	membersKey = "members" // which crates the workspace in its path has
)

// Trace is the tracer for cargo. A file is explained if it lies where some crate has its parts.
func Trace(change footprint.Change) (footprint.Touched, error) {
	touched := footprint.NewTouched()
	for _, key := range change.Record.Keys {
		if key.Kind != footprint.Code {
			continue
		}
		for _, file := range change.Files {
			isManifest := key.Name == membersKey && path.Base(file.Path) == manifestName
			if !within(key.Path, file.Path) || !isManifest && key.Name != placeKey {
				continue
			}
			if touched.Keys[key] == "" {
				touched.Keys[key] = file.Path
			}
			// A crate that may read anything says nothing about who else reads the file.
			if key.Path != "." || isManifest {
				touched.Explained[file.Path] = true
			}
		}
	}
	return touched, nil
}

package javascript

import (
	"github.com/belay/belay/internal/check/footprint"
	"github.com/belay/belay/internal/check/language"
)

// Trace is the [footprint.Tracer] of JavaScript and TypeScript.
func Trace(change footprint.Change) (footprint.Touched, error) {
	touched := footprint.NewTouched()
	byPath := map[string][]footprint.Key{}
	for _, key := range change.Record.Keys {
		if key.Kind == footprint.Code {
			byPath[key.Path] = append(byPath[key.Path], key)
		}
	}
	for _, file := range change.Files {
		for _, key := range byPath[file.Path] {
			touched.Keys[key] = file.Path
			if key.Name == loadedName && !file.Added && !file.Removed {
				touched.Explained[file.Path] = true
			}
		}
		if language.JavaScript.Has(file.Path) {
			touched.Keys[Types] = file.Path
			if file.Added || file.Removed {
				touched.Keys[Files] = file.Path
			}
		}
	}
	return touched, nil
}

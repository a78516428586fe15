package reach

import (
	"github.com/belay/belay/internal/check/footprint"
	"github.com/belay/belay/internal/check/runner"
)

// Tracer is for the modules of one Maven or Gradle build. It explains the files in them, but for their build files.
func Tracer(isAside func(file string) bool) footprint.Tracer {
	return func(change footprint.Change) (footprint.Touched, error) {
		modules := map[footprint.Key]runner.Check{}
		var checks []runner.Check
		for _, key := range change.Record.Keys {
			if key.Kind == footprint.Code && key.Name == runner.ModuleKey {
				modules[key] = runner.Check{Dir: key.Path, Command: "mvn test"}
				checks = append(checks, modules[key])
			}
		}
		p, touched := NewProject(change, checks, isAside), footprint.NewTouched()
		for key, module := range modules {
			r := p.Of(module)
			r.isPart = true
			for _, file := range change.Files {
				if touched.Keys[key] == "" && r.Has(file.Path) {
					touched.Keys[key] = file.Path
				}
				// The root's folder also holds what builds the others, such as buildSrc.
				if key.Path != change.Dir && p.moduleOf(file.Path) == key.Path && manifestOf(file.Path) == nil {
					touched.Explained[file.Path] = true
				}
			}
		}
		return touched, nil
	}
}

package affected

import "github.com/belay/belay/internal/check/footprint"

// tracerOf returns the tracer that a unit's Language names, or nil.
func tracerOf(language string) footprint.Tracer {
	return map[string]footprint.Tracer{}[language]
}

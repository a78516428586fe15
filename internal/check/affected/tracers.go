package affected

import (
	"github.com/belay/belay/internal/check/footprint"
	"github.com/belay/belay/internal/check/footprint/golang"
	"github.com/belay/belay/internal/check/footprint/javascript"
	"github.com/belay/belay/internal/check/footprint/python"
	"github.com/belay/belay/internal/check/footprint/rust"
	"github.com/belay/belay/internal/check/reach"
	"github.com/belay/belay/internal/check/runner"
)

// tracerOf returns the tracer that a unit's Language names, or nil.
func tracerOf(language string) footprint.Tracer {
	return map[string]footprint.Tracer{
		golang.Language:     golang.Trace,
		javascript.Language: javascript.Trace,
		python.Language:     python.Trace,
		rust.Language:       rust.Trace,
		runner.ByModule:     reach.Tracer(IsAside),
	}[language]
}

package cli

import (
	"runtime/debug"
	"strings"
)

// version is what the go command stamped: the tag, or else a pseudo-version
// that holds the commit's time and id.
func version() string {
	info, _ := debug.ReadBuildInfo()
	return describeBuild(info)
}

// describeBuild adds the commit to a version that does not name it.
func describeBuild(info *debug.BuildInfo) string {
	if info == nil || info.Main.Version == "" {
		return "(devel)"
	}
	for _, s := range info.Settings {
		commit := s.Value[:min(12, len(s.Value))]
		if s.Key == "vcs.revision" && !strings.Contains(info.Main.Version, commit) {
			return info.Main.Version + " (" + commit + ")"
		}
	}
	return info.Main.Version
}

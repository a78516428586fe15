package cli

import (
	"runtime/debug"
	"testing"
)

func TestTheVersionNamesTheCommitOnce(t *testing.T) {
	stamp := []debug.BuildSetting{{Key: "vcs", Value: "git"}, {Key: "vcs.revision", Value: "0123456789abcdef0123"}}
	for want, info := range map[string]*debug.BuildInfo{
		"(devel)":               nil,
		"v1.2.0":                {Main: debug.Module{Version: "v1.2.0"}},
		"v1.2.0 (0123456789ab)": {Main: debug.Module{Version: "v1.2.0"}, Settings: stamp},
		"v0.0.0-20260102030405-0123456789ab+dirty": {
			Main: debug.Module{Version: "v0.0.0-20260102030405-0123456789ab+dirty"}, Settings: stamp,
		},
	} {
		if got := describeBuild(info); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

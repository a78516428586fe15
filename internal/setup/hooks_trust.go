package setup

import (
	"slices"

	"github.com/belay/belay/internal/host"
	"github.com/belay/belay/internal/platform/disk"
	"github.com/belay/belay/internal/platform/i18n"
)

// A trustPlan is the edit to a host's record of trust that goes with an edit to
// its hook file. It is zero for a host without one.
type trustPlan struct {
	fileEdit
	untrusted bool // belay's handlers would not run without a grant
}

// planTrust updates the record of trust for a change of the hook file. Another
// tool's handler that moves stays trusted, and the entries of belay's removed
// handlers go. With grant, belay's remaining handlers become trusted.
func planTrust(old, next hookFile, grant bool) (trustPlan, error) {
	truster, ok := old.host.(host.Truster)
	if !ok {
		return trustPlan{}, nil
	}
	path, err := truster.TrustFile()
	if err != nil {
		return trustPlan{}, err
	}
	plan := trustPlan{fileEdit: fileEdit{path: path}}
	if plan.old, err = disk.ReadOptional(path); err != nil {
		return plan, err
	}
	hashes := map[host.Handler]string{}
	var foreign []host.Handler // edits keep their order
	for _, entry := range next.entries() {
		if !next.owns(entry.Command) {
			foreign = append(foreign, entry.Handler)
		} else if hook, ok := next.hookFor(entry.Event); ok {
			// An outdated handler runs for as long as it is trusted as it stands.
			hook.Timeout, hook.Status = entry.Timeout, entry.Status
			hashes[entry.Handler] = truster.TrustHash(hook, entry.Command)
		}
	}
	edit := host.TrustEdit{Move: map[host.Handler]host.Handler{}}
	for _, entry := range old.entries() {
		if !old.owns(entry.Command) {
			if entry.Handler != foreign[0] {
				edit.Move[entry.Handler] = foreign[0]
			}
			foreign = foreign[1:]
		} else if hashes[entry.Handler] == "" {
			edit.Drop = append(edit.Drop, entry.Handler)
		}
	}
	plan.next, err = truster.EditTrust(slices.Clone(plan.old), edit)
	if err == nil {
		var trusted bool
		trusted, err = truster.Trusted(plan.next, hashes)
		plan.untrusted = !trusted
	}
	if err == nil && grant {
		plan.next, err = truster.EditTrust(plan.next, host.TrustEdit{Grant: hashes})
	}
	if err != nil {
		return plan, i18n.Errorf("%s: %w; correct the file and try again", path, err)
	}
	return plan, nil
}

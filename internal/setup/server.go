package setup

import (
	"bytes"
	"slices"

	"github.com/belay/belay/internal/host"
	"github.com/belay/belay/internal/platform/disk"
	"github.com/belay/belay/internal/platform/i18n"
)

// A serverPlan is the edit to a host's list of MCP servers.
type serverPlan struct {
	fileEdit
	found   *host.Server // the entry named belay, before the edit
	foreign bool         // that entry is somebody else's, and stays
}

// planServer registers the belay at exe, or with an empty exe removes the entry.
func planServer(h host.Host, exe string, receipt *hookReceipt) (plan serverPlan, err error) {
	if plan.path, err = h.ServerFile(); err != nil {
		return plan, err
	}
	if plan.old, err = disk.ReadOptional(plan.path); err != nil {
		return plan, err
	}
	editor := h.ServerEditor(&receipt.Original)
	plan.next = plan.old
	if plan.found, err = editor.Server(plan.old); err == nil {
		plan.foreign = plan.found != nil && !ownsServer(*plan.found, exe, receipt.Server)
		if exe != "" && !plan.foreign {
			plan.next, err = editor.SetServer(plan.old, &host.Server{Command: exe, Args: []string{"mcp"}})
		} else if plan.found != nil && !plan.foreign {
			plan.next, err = editor.SetServer(plan.old, nil)
		}
	}
	if err != nil {
		return plan, i18n.Errorf("%s: %w; correct the file and try again", plan.path, err)
	}
	return plan, nil
}

// ownsServer recognises belay's entry wherever the binary was.
func ownsServer(s host.Server, known ...string) bool {
	knownProgram := host.NamedBelay(s.Command) || s.Command != "" && slices.Contains(known, s.Command)
	return knownProgram && slices.Equal(s.Args, []string{"mcp"})
}

// planRule adds or removes the rule that lets belay's tools run without a
// prompt. A rule that the user had before belay came is theirs, and stays.
func planRule(f hookFile, install bool, receipt *hookReceipt) (fileEdit, error) {
	edit := fileEdit{f.path, f.data, f.data}
	permitter, ok := f.host.(host.Permitter)
	if !ok || !install && !receipt.Rule {
		return edit, nil
	}
	next, err := permitter.Permit(f.data, install, &receipt.Original)
	if err != nil {
		return edit, i18n.Errorf("%s: %w; correct the file and try again", f.path, err)
	}
	if install && !bytes.Equal(next, f.data) {
		receipt.Rule = true
	}
	edit.next = next
	return edit, nil
}

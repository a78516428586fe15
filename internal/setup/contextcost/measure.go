// Package contextcost measures what a host loads into every session, finds the
// other tools that add to it, and makes it smaller in ways that can be undone.
package contextcost

import (
	"github.com/belay/belay/internal/host"
	"github.com/belay/belay/internal/host/survey"
	"github.com/belay/belay/internal/platform/i18n"
)

// A Part is one thing that a host puts into a session.
type Part = survey.Part

// A Cost is what one host loads from the user's and the project's files.
type Cost struct {
	Host    string `json:"host"`
	Bytes   int    `json:"bytes"`
	Tokens  int    `json:"estimated_tokens"`
	Unknown int    `json:"unmeasured_servers"`
	Parts   []Part `json:"parts"`

	surveyor survey.Surveyor
}

// surveys starts a survey of each host that can have one; root may be empty.
func surveys(hosts []host.Host, root, dir string) (all []*survey.Survey) {
	for _, h := range hosts {
		if surveyed, ok := h.(survey.Host); ok {
			all = append(all, survey.New(surveyed, root, dir))
		}
	}
	return all
}

// Measure lists what each host would load for a session started in dir; root
// may be empty. It starts no program, and skips what a host could not read.
func Measure(hosts []host.Host, root, dir string) []Cost {
	costs := []Cost{}
	for _, s := range surveys(hosts, root, dir) {
		s.AddInstructions()
		s.AddExtensions()
		cost := Cost{Host: s.Host.Name(), Parts: s.Parts, surveyor: s.Surveyor}
		for _, server := range s.Servers() {
			cost.Parts = append(cost.Parts, Part{Kind: survey.MCP, Name: server.Name, File: server.File, Unknown: true,
				Note: i18n.T("not started"), Server: server})
			cost.Unknown++
		}
		for _, part := range cost.Parts {
			cost.Bytes += part.Bytes
		}
		cost.Tokens = tokensOf(cost.Bytes)
		costs = append(costs, cost)
	}
	return costs
}

// tokensOf estimates four bytes to a token.
func tokensOf(bytes int) int { return (bytes + 3) / 4 }

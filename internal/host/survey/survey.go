// Package survey finds what a client loads into a session from the user's and
// the project's files. Each client says where it looks; this package holds what
// they share. A survey starts no program, and skips what a client could not read.
package survey

import (
	"os"
	"path/filepath"

	"github.com/belay/belay/internal/host"
	"github.com/belay/belay/internal/platform/disk"
	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/platform/text"
)

// A Host is a client whose files can be surveyed.
type Host interface {
	host.Host
	// Surveyor returns what reads the client's files for one Survey.
	Surveyor(*Survey) Surveyor
	// SwitchPlugin switches a plugin on or off in the text of a Plugin's File.
	// Found is false if the text has no such switch, or is another client's.
	SwitchPlugin(file, text, key string, on bool) (changed string, found bool, err error)
}

// A Surveyor knows where one client looks.
type Surveyor interface {
	// AddInstructions adds the instruction files to the Survey.
	AddInstructions()
	// AddExtensions adds the skills and the subagents, those of plugins too.
	AddExtensions()
	// AddSkills adds the skills of one folder of settings, such as a plugin's.
	// Each starts as a copy of like.
	AddSkills(dir string, like Part)
	// Servers lists the MCP servers that are switched on, by name.
	Servers() []Server
	// Plugins lists the plugins that are switched on, by key.
	Plugins() []Plugin
	// HookFiles lists the files, in the shape of package hookjson, whose hooks run.
	HookFiles() []string
	// TranscriptFolders lists where the transcripts are kept, as .jsonl files.
	TranscriptFolders() []string
	// MayUseSkill reports whether a line of a transcript may call or read a skill,
	// and does not merely list it.
	MayUseSkill(line []byte) bool
}

// The kinds of a Part.
const (
	Instructions = "instructions"
	Skill        = "skill"
	Subagent     = "subagent"
	MCP          = "mcp"
)

// A Part is one thing that a client puts into a session.
type Part struct {
	Kind     string `json:"kind"`
	Name     string `json:"name"`
	File     string `json:"file"`
	Bytes    int    `json:"bytes"`              // in every session
	OnDemand int    `json:"on_demand_bytes"`    // only once it is used
	Unknown  bool   `json:"unknown,omitempty"`  // only starting it would tell
	Plugin   string `json:"plugin,omitempty"`   // the plugin that brings it
	Personal bool   `json:"personal,omitempty"` // it loads in every project
	Note     string `json:"note,omitempty"`

	Server Server `json:"-"`
	Body   string `json:"-"`
	Cut    int    `json:"-"` // bytes past the client's limit
	Rule   bool   `json:"-"` // a file of a rules folder, which nothing else refers to
}

// KindWord is the kind of the part, for a person.
func (p Part) KindWord() string {
	return i18n.Among(p.Kind, "part|instructions", "part|skill", "part|subagent", "part|mcp")
}

// A Survey is one look at a client's files, for a session that starts in Dir.
type Survey struct {
	Surveyor
	Host      Host
	Root, Dir string // Root is the project's, or Dir outside one
	User      string // the user's home
	Parts     []Part

	seen map[string]bool
}

// New starts a Survey with no Parts; root may be empty.
func New(h Host, root, dir string) *Survey {
	s := &Survey{Host: h, Dir: disk.Resolved(dir), Parts: []Part{}, seen: map[string]bool{}}
	s.Root = s.Dir
	if root != "" {
		s.Root = disk.Resolved(root)
	}
	s.User, _ = os.UserHomeDir() // doctor reports a missing home
	s.Surveyor = h.Surveyor(s)
	return s
}

// Listed completes a skill or a subagent, of which every session gets one line:
// its name, and detail bytes more.
func Listed(p Part, kind, name, path, body string, detail int) Part {
	if p.Plugin != "" {
		name = p.Plugin + ":" + name
	}
	p.Kind, p.Name, p.File, p.Body = kind, name, path, body
	p.Bytes, p.OnDemand, p.Note = len("- : \n")+len(name)+detail, len(body), i18n.T("estimated")
	return p
}

// Layers lists a user's file and then the project's, unless that is the same file.
func Layers(user, project string) []string {
	if disk.Same(user, project) {
		return []string{user}
	}
	return []string{user, project}
}

// ReadOnce reads a file unless this survey already has, under any name.
func (s *Survey) ReadOnce(path string) (string, bool) {
	target := disk.Resolved(path)
	if s.seen[target] {
		return "", false
	}
	s.seen[target] = true
	return Read(path)
}

// Read reads a regular file of at most 32 MiB as text.
func Read(path string) (string, bool) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > 32<<20 {
		return "", false
	}
	data, err := os.ReadFile(path)
	return text.Decode(data), err == nil
}

// ShortName names a file from the project's root or the user's home.
func (s *Survey) ShortName(path string) string {
	if rel, err := filepath.Rel(s.Root, path); err == nil && filepath.IsLocal(rel) && !disk.Same(s.Root, s.User) {
		return filepath.ToSlash(rel)
	}
	if rel, err := filepath.Rel(s.User, path); err == nil && filepath.IsLocal(rel) {
		return "~/" + filepath.ToSlash(rel)
	}
	return path
}

// FoldersDown lists the folders from top, or the file system's root, down to dir.
func FoldersDown(top, dir string) []string {
	if parent := filepath.Dir(dir); dir != top && parent != dir {
		return append(FoldersDown(top, parent), dir)
	}
	return []string{dir}
}

// Children lists the paths in a folder, and none if it cannot be read.
func Children(dir string) (paths []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		paths = append(paths, filepath.Join(dir, entry.Name()))
	}
	return paths
}

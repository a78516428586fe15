package setup

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/belay/belay/internal/host"
	"github.com/belay/belay/internal/host/hosts"
	"github.com/belay/belay/internal/host/jsonedit"
	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/platform/store"
	"github.com/belay/belay/internal/platform/text"
	"github.com/belay/belay/internal/project/approval"
)

// A statusLine is a host's setting for its status bar. The user's own command is
// kept as an argument of belay's, so it survives the loss of belay's folder.
type statusLine struct {
	file    hookFile
	key     string
	doc     *jsonedit.Doc
	receipt *hookReceipt
	command jsonedit.Node // its Kind is 0 without a status line
	ours    bool
	own     string // the user's command
	hadOwn  bool
}

// statusHost is the host that `belay statusline` draws for.
func statusHost() host.StatusLiner { return hosts.With[host.StatusLiner]()[0] }

func readStatusLine(home store.Home, h host.StatusLiner) (s statusLine, err error) {
	s.key = h.StatusKey()
	if s.file, err = readHookFile(h); err != nil {
		return s, err
	}
	if s.receipt, err = readHookReceipt(home, s.file.path+" "+s.key); err != nil {
		return s, err
	}
	s.doc = jsonedit.Open(s.file.data, s.key, &s.receipt.Original)
	if nodes := s.doc.Walk(s.key, "command"); len(nodes) == 3 && nodes[2].Kind == '"' {
		s.command = nodes[2]
		command := s.command.StringIn(s.doc.Text)
		if s.own, s.hadOwn, s.ours = parseStatusCommand(command, command == s.receipt.Command); !s.ours {
			s.own, s.hadOwn = command, true
		}
	}
	return s, nil
}

func (s statusLine) commandFor(exe string, full bool) string {
	command, flag := text.ShellQuote(filepath.ToSlash(exe))+" statusline", " --under "
	if full {
		command, flag = command+" --full", " --replaces "
	}
	if s.hadOwn {
		command += flag + text.ShellQuote(s.own)
	}
	return command
}

// parseStatusCommand is the inverse of commandFor. Unless the command is known to be
// belay's, its program must have belay's name.
func parseStatusCommand(command string, known bool) (own string, hadOwn, ours bool) {
	for at := range len(command) {
		rest, found := strings.CutPrefix(command[at:], " statusline")
		if !found {
			continue
		}
		exe, whole := host.Unquote(command[:at])
		if !whole || !known && !host.NamedBelay(exe) {
			continue
		}
		for _, flags := range []string{" --under ", " --full --replaces "} {
			if word, found := strings.CutPrefix(rest, flags); found {
				own, ours = host.Unquote(word)
				return own, true, ours
			}
		}
		return "", false, rest == "" || rest == " --full"
	}
	return "", false, false
}

func (s statusLine) write(home store.Home) error {
	edits := changed(fileEdit{s.file.path, s.file.data, s.doc.Bytes()})
	if _, err := backUp(home, s.file.host.Name(), edits); err != nil {
		return err
	}
	return writeAll(edits)
}

// InstallStatusLine has the host show belay's line under the user's own, or with
// full in its place. It returns the settings file.
func InstallStatusLine(home store.Home, who approval.Person, full bool) (file string, err error) {
	if err := who.Present(); err != nil {
		return "", err
	}
	exe, err := executable()
	if err != nil {
		return "", err
	}
	return installStatusLine(home, statusHost(), exe, full)
}

func installStatusLine(home store.Home, h host.StatusLiner, exe string, full bool) (file string, err error) {
	s, err := readStatusLine(home, h)
	if err != nil {
		return "", err
	}
	receipt := s.receipt
	receipt.Command = s.commandFor(exe, full)
	switch {
	case s.command.Kind != 0:
		if !s.ours {
			receipt.Was = s.command.In(s.doc.Text)
		}
		s.doc.Text = s.command.Replace(s.doc.Text, text.Quote(receipt.Command))
	case len(s.doc.Walk(s.key)) > 1:
		return "", i18n.Errorf("%s has a %q without a \"command\"; give it one or take it out, and try again",
			s.file.path, s.key)
	default:
		s.doc.Add(h.StatusSetting(receipt.Command), s.key)
	}
	receipt.noteCreated(s.file.path)
	if err := receipt.save(); err != nil {
		return "", err
	}
	return s.file.path, s.write(home)
}

// RemoveStatusLine puts back what InstallStatusLine found. A status line that
// the user has set since stays.
func RemoveStatusLine(home store.Home, who approval.Person) (removed bool, err error) {
	if err := who.Present(); err != nil {
		return false, err
	}
	return removeStatusLine(home, statusHost())
}

func removeStatusLine(home store.Home, h host.Host) (removed bool, err error) {
	liner, ok := h.(host.StatusLiner)
	if !ok {
		return false, nil
	}
	s, err := readStatusLine(home, liner)
	if err != nil {
		return false, err
	}
	receipt := s.receipt
	switch {
	case !s.ours:
		return false, receipt.discard()
	case !s.hadOwn:
		s.doc.Remove(s.doc.Walk(s.key))
	case receipt.Was != "" && host.String([]byte(receipt.Was)) == s.own:
		s.doc.Text = s.command.Replace(s.doc.Text, receipt.Was)
	default:
		s.doc.Text = s.command.Replace(s.doc.Text, text.Quote(s.own))
	}
	if err := s.write(home); err != nil {
		return false, err
	}
	return true, errors.Join(s.handOverOriginal(home), receipt.discard())
}

// handOverOriginal copies to the hooks' receipt what the file was like before the
// status line. Hooks that were installed later must restore that when they go.
func (s statusLine) handOverOriginal(home store.Home) error {
	was, vacant := s.receipt.Vacant[s.key]
	hooks, err := readHookReceipt(home, s.file.path)
	if err != nil || !vacant || hooks.Command == "" {
		return err
	}
	if was.Depth == 0 {
		hooks.Blank = &was.Text
	} else if hooks.Empty != nil {
		hooks.Empty[""] = was.Text
	}
	hooks.Created = append(hooks.Created, s.receipt.Created...)
	slices.SortStableFunc(hooks.Created, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	return hooks.save()
}

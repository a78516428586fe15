package setup

import (
	"cmp"
	"errors"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/belay/belay/internal/host"
	"github.com/belay/belay/internal/host/hosts"
	"github.com/belay/belay/internal/platform/i18n"
	"github.com/belay/belay/internal/platform/store"
	"github.com/belay/belay/internal/platform/text"
	"github.com/belay/belay/internal/project/approval"
)

const statusKey, statusHost = "statusLine", "claude"

// A statusLine is Claude Code's setting of that name. The user's own command
// travels inside belay's, so it outlives the loss of belay's folder.
type statusLine struct {
	file    hookFile
	doc     *jsonDoc
	command jsonNode // its kind is 0 without a status line
	ours    bool
	own     string // the user's command
	hadOwn  bool
}

func readStatusLine(home store.Home, h host.Host) (s statusLine, err error) {
	if s.file, err = readHookFile(h); err != nil {
		return s, err
	}
	receipt, err := readHookReceipt(home, s.file.path+" "+statusKey)
	if err != nil {
		return s, err
	}
	s.doc = openJSON(s.file.saved, statusKey, receipt)
	if nodes := s.doc.walk(statusKey, "command"); len(nodes) == 3 && nodes[2].kind == '"' {
		s.command = nodes[2]
		command := host.String([]byte(s.command.in(s.doc.text)))
		if s.own, s.hadOwn, s.ours = carried(command, command == receipt.Command); !s.ours {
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

// unquote is the inverse of text.ShellQuote, and reports whether word came from it.
func unquote(word string) (string, bool) {
	plain := word
	if len(word) > 1 && word[0] == '\'' {
		plain = strings.ReplaceAll(word[1:len(word)-1], `'\''`, "'")
	}
	return plain, text.ShellQuote(plain) == word
}

// carried is the inverse of commandFor. Unless the command is known to be
// belay's, its program must have belay's name.
func carried(command string, known bool) (own string, hadOwn, ours bool) {
	for at := range len(command) {
		rest, found := strings.CutPrefix(command[at:], " statusline")
		if !found {
			continue
		}
		exe, whole := unquote(command[:at])
		if name := strings.ToLower(path.Base(exe)); !whole || !known && name != "belay" && name != "belay.exe" {
			continue
		}
		for _, flags := range []string{" --under ", " --full --replaces "} {
			if word, found := strings.CutPrefix(rest, flags); found {
				own, ours = unquote(word)
				return own, true, ours
			}
		}
		return "", false, rest == "" || rest == " --full"
	}
	return "", false, false
}

func (s statusLine) write(home store.Home) error {
	edits := changed(fileEdit{s.file.path, s.file.saved, s.doc.bytes()})
	if _, err := backUp(home, statusHost, edits); err != nil {
		return err
	}
	return writeAll(edits)
}

// InstallStatusLine has Claude Code show belay's line under the
// user's own, or with full in its place. It returns the settings file.
func InstallStatusLine(home store.Home, who approval.Person, full bool) (file string, err error) {
	if err := who.Present(); err != nil {
		return "", err
	}
	exe, err := executable()
	if err != nil {
		return "", err
	}
	h, _ := hosts.Named(statusHost)
	s, err := readStatusLine(home, h)
	if err != nil {
		return "", err
	}
	receipt := s.doc.receipt
	receipt.Command = s.commandFor(exe, full)
	switch {
	case s.command.kind != 0:
		if !s.ours {
			receipt.Was = s.command.in(s.doc.text)
		}
		s.doc.text = s.command.replace(s.doc.text, text.Quote(receipt.Command))
	case len(s.doc.walk(statusKey)) > 1:
		return "", i18n.Errorf("%s has a %q without a \"command\"; give it one or take it out, and try again",
			s.file.path, statusKey)
	default:
		// Claude Code's last redraw of a turn comes before the check on Stop has ended.
		s.doc.add(`{"type":"command","refreshInterval":2,"command":`+text.Quote(receipt.Command)+`}`, statusKey)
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
	h, _ := hosts.Named(statusHost)
	return removeStatusLine(home, h)
}

func removeStatusLine(home store.Home, h host.Host) (removed bool, err error) {
	if h.Name() != statusHost {
		return false, nil
	}
	s, err := readStatusLine(home, h)
	if err != nil {
		return false, err
	}
	receipt := s.doc.receipt
	switch {
	case !s.ours:
		return false, receipt.discard()
	case !s.hadOwn:
		s.doc.remove(s.doc.walk(statusKey))
	case receipt.Was != "" && host.String([]byte(receipt.Was)) == s.own:
		s.doc.text = s.command.replace(s.doc.text, receipt.Was)
	default:
		s.doc.text = s.command.replace(s.doc.text, text.Quote(s.own))
	}
	if err := s.write(home); err != nil {
		return false, err
	}
	return true, errors.Join(s.bequeath(home), receipt.discard())
}

// bequeath tells hooks that came after the status line how empty the file was
// before both, since it is now theirs to restore.
func (s statusLine) bequeath(home store.Home) error {
	was, vacant := s.doc.receipt.Vacant[statusKey]
	hooks, err := readHookReceipt(home, s.file.path)
	if err != nil || !vacant || hooks.Command == "" {
		return err
	}
	if was.Depth == 0 {
		hooks.Blank = &was.Text
	} else if hooks.Empty != nil {
		hooks.Empty[""] = was.Text
	}
	hooks.Created = append(hooks.Created, s.doc.receipt.Created...)
	slices.SortStableFunc(hooks.Created, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	return hooks.save()
}

package hookjson

import (
	"slices"
	"strings"

	"github.com/belay/belay/internal/host"
	"github.com/belay/belay/internal/host/jsonedit"
)

// A Foreign is another tool's handler, described so that it can be taken out and
// later put back, whatever else has changed in the file. Its methods take a
// text that is jsonedit.Valid.
type Foreign struct {
	Event   string
	Group   int
	Matcher string // as it is written in JSON, or empty
	Handler string // as it is written in JSON

	// Plan sets these.
	Before, After string // the group's list with and without the handler
	Twins         int    // how many handlers like it stay
}

// A Found is a handler in a file.
type Found struct {
	Foreign
	Command string
	Args    []string
}

// Find lists the handlers of a text, last first, so that taking one out does not move the next.
func Find(doc string) (all []Found) {
	for _, e := range slices.Backward(entries(doc)) {
		found := Found{Command: e.Command, Foreign: Foreign{
			Event: e.Event, Group: e.Group, Matcher: e.group.Get("matcher").In(doc), Handler: e.handler.In(doc),
		}}
		for _, arg := range e.handler.Get("args").Items {
			found.Args = append(found.Args, arg.StringIn(doc))
		}
		all = append(all, found)
	}
	return all
}

// groups gives the event's groups that have the matcher, the one at the handler's place first.
func (f Foreign) groups(doc string) (found []jsonedit.Node) {
	for i, group := range jsonedit.Parse(doc).Get("hooks").Get(f.Event).Items {
		if same := group.Get("matcher").In(doc) == f.Matcher; same && i == f.Group {
			found = slices.Insert(found, 0, group)
		} else if same {
			found = append(found, group)
		}
	}
	return found
}

// Plan notes the handler's list with and without it, and reports whether the
// handler is there and whether another follows it in its group. The group stays
// even when empty, since a host.Truster ties its trust in later hooks to their place.
func (f *Foreign) Plan(doc string) (found, followed bool) {
	for _, group := range f.groups(doc) {
		list := group.Get("hooks")
		at := slices.IndexFunc(list.Items, func(n jsonedit.Node) bool { return n.In(doc) == f.Handler })
		if at < 0 {
			continue
		}
		f.Before, f.After, f.Twins = list.In(doc), "[]", f.copies(doc)-1
		if len(list.Items) > 1 {
			cut := list.Cut(doc, list.Items[at])
			f.After = cut[list.Start : list.End-(len(doc)-len(cut))]
		}
		return true, at < len(list.Items)-1
	}
	return false, false
}

// copies counts the handler in its event, however it is laid out.
func (f Foreign) copies(doc string) (n int) {
	squeeze := func(text string) string { return strings.Join(strings.Fields(text), "") }
	for _, group := range f.groups(doc) {
		n += strings.Count(squeeze(group.In(doc)), squeeze(f.Handler))
	}
	return n
}

func (f Foreign) swapList(doc, from, to string) (string, bool) {
	for _, group := range f.groups(doc) {
		if list := group.Get("hooks"); list.In(doc) == from {
			return list.Replace(doc, to), true
		}
	}
	return doc, false
}

// TakeOut removes the handler, and reports false if its list has changed since Plan.
func (f Foreign) TakeOut(doc string) (string, bool) { return f.swapList(doc, f.Before, f.After) }

// PutBack puts the handler where it was, or in a new group if its own has
// changed. It adds nothing if the tool has installed the handler again.
func (f Foreign) PutBack(doc string) (string, error) {
	if f.copies(doc) > f.Twins {
		return doc, nil
	}
	if next, ok := f.swapList(doc, f.After, f.Before); ok {
		return next, nil
	}
	group := `"hooks":[` + f.Handler + `]}`
	if f.Matcher != "" {
		group = `"matcher":` + f.Matcher + "," + group
	}
	d := jsonedit.Open([]byte(doc), "", &host.Original{})
	d.Add("{"+group, "hooks", f.Event, "")
	return d.Text, jsonedit.Valid(d.Text)
}

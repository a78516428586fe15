package rule

import (
	"bytes"
	"encoding/json"

	"github.com/belay/belay/internal/platform/i18n"
)

// ProfileID is the id under which [Book.Portable] gives the profile.
const ProfileID = profileID

// Portable returns, by id, the rules that reach exactly one project, or with ""
// those that hold everywhere and the profile. They name no project, whose id
// differs between machines.
func (b *Book) Portable(project string) (map[string][]byte, error) {
	c, err := read(b.db)
	return c.portable(project), err
}

func (c contents) portable(project string) map[string][]byte {
	rows := map[string][]byte{}
	for _, r := range c.rules {
		if r.Session == "" && r.Project == project {
			r.Project = ""
			rows[r.ID], _ = json.Marshal(r) // plain data
		}
	}
	if project == "" {
		rows[profileID], _ = json.Marshal(c.profile)
	}
	return rows
}

// Receive takes a row of Portable from another of the user's machines, and
// reports whether the book changed. Where edited says that the row here has
// changes of its own, a rule stays and a profile only has its gaps filled.
func (b *Book) Receive(project, id string, body []byte, edited func(here []byte) bool) (changed bool, err error) {
	err = b.change(func(c *contents) error {
		here := c.portable(project)[id]
		if err := c.receive(project, id, body, here != nil && edited(here)); err != nil {
			return i18n.Errorf("rule %q from the server: %w", id, err)
		}
		changed = !bytes.Equal(here, c.portable(project)[id])
		return nil
	})
	return changed, err
}

func (c *contents) receive(project, id string, body []byte, edited bool) error {
	if id == profileID {
		var p Profile
		if err := json.Unmarshal(body, &p); err != nil || project != "" {
			return err
		}
		if !edited {
			c.profile = Profile{}
		}
		return c.profile.fill(p)
	}
	var r Rule
	if err := json.Unmarshal(body, &r); err != nil {
		return err
	}
	r.ID, r.Reach = id, Reach{Project: project}
	if err := r.clean(); err != nil {
		return err
	}
	if i := find(c.rules, id); i < 0 {
		c.rules = append(c.rules, r)
	} else if !edited && r.Covers(c.rules[i].Reach) { // a rule's reach only ever widens
		c.rules[i] = r
	}
	return nil
}

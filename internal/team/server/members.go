package server

import (
	"github.com/belay/belay/internal/team/account"
	"github.com/belay/belay/internal/team/api"
	"github.com/belay/belay/internal/team/wire"
)

func (s *Server) me(c *api.Call) (any, error) {
	spaces, err := s.accounts.Spaces(c.Context(), c.Account)
	me := wire.Me{Name: c.Account.Name, Projects: []wire.Project{}, Empty: true}
	for _, sp := range spaces {
		me.Empty = me.Empty && sp.Seq == 0
		if sp.Key != "" {
			me.Projects = append(me.Projects,
				wire.Project{ID: sp.ID, Key: sp.Key, Name: sp.Name, Owner: sp.OwnerName, Role: string(sp.Role)})
		}
	}
	return me, err
}

type membership struct {
	Project string       `json:"project_id"`
	Name    string       `json:"name"`
	Role    account.Role `json:"role,omitempty"`
}

func (s *Server) share(c *api.Call) (any, error) {
	var m membership
	if err := c.Decode(&m); err != nil {
		return nil, err
	}
	return m, s.accounts.Share(c.Context(), c.Account, m.Project, m.Name, m.Role)
}

func (s *Server) unshare(c *api.Call) (any, error) {
	var m membership
	if err := c.Decode(&m); err != nil {
		return nil, err
	}
	return membership{Project: m.Project, Name: m.Name}, s.accounts.Unshare(c.Context(), c.Account, m.Project, m.Name)
}

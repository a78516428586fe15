package memories

import (
	"encoding/json"
	"fmt"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/belay/belay/internal/memory"
	"github.com/belay/belay/internal/team/account"
	"github.com/belay/belay/internal/team/api"
	"github.com/belay/belay/internal/team/teamtest"
	"github.com/belay/belay/internal/team/wire"
	"github.com/belay/belay/test/testkit"
)

const (
	shopURL = "git@example.com:team/shop.git"
	shopKey = "remote:example.com/team/shop"
	inShop  = "&repo_url=https://example.com/team/shop"
)

// token is put together here so that no scanner takes this file for a leak.
const token = "ghp_" + "Zk3Vq8Lm2Xw7Rt5Yb9Nc4Hd6Jf1Gs0PaUeTo"

func same(t testing.TB, what string, got, want any) {
	t.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func open(t testing.TB, url string) *Store {
	d, accounts := teamtest.Open(t, url)
	s, err := Open(t.Context(), d, accounts)
	testkit.NoError(t, err)
	return s
}

// A user calls the routes as one account.
type user struct {
	t testing.TB
	s *Store
	account.Account
	joined string // the shared space that it syncs with
}

func newUser(t testing.TB, s *Store, name string) user {
	a, _ := teamtest.Account(t, s.accounts, name)
	return user{t: t, s: s, Account: a}
}

// team is a project that ann owns, bob writes to and cat reads, and eve, who is not in it.
func team(t *testing.T, url string) (ann, bob, cat, eve user, shop string) {
	s := open(t, url)
	ann, bob, cat, eve = newUser(t, s, "ann"), newUser(t, s, "bob"), newUser(t, s, "cat"), newUser(t, s, "eve")
	shop = ann.sync(0).Space
	testkit.NoError(t, s.accounts.Share(t.Context(), ann.Account, shop, "bob", account.Writer))
	testkit.NoError(t, s.accounts.Share(t.Context(), ann.Account, shop, "cat", account.Reader))
	bob.joined, cat.joined = shop, shop
	return ann, bob, cat, eve, shop
}

// call returns the status, and decodes a good answer into out.
func (u user) call(target, body string, out any) int {
	u.t.Helper()
	routes := append(u.s.Routes(), u.s.board.Routes()...)
	method := "POST"
	if rest, ok := strings.CutPrefix(target, "PATCH "); ok {
		method, target = "PATCH", rest
	} else if body == "" {
		method = "GET"
	}
	path, _, _ := strings.Cut(target, "?")
	route := routes[slices.IndexFunc(routes, func(r api.Route) bool { return r.Method == method && r.Path == path })]
	answer, err := route.Handle(&api.Call{
		Request: httptest.NewRequest(route.Method, "/"+target, strings.NewReader(body)), Account: u.Account,
	})
	if p := api.Explain(err); p != nil {
		return p.Status
	}
	if err != nil {
		u.t.Errorf("%s: %v", target, err)
		return 500
	}
	testkit.NoError(u.t, json.Unmarshal(marshal(answer), &out))
	return 200
}

func marshal(v any) []byte { data, _ := json.Marshal(v); return data }

func (u user) sync(cursor int64, changes ...wire.Change) (out wire.SyncResponse) {
	u.t.Helper()
	same(u.t, "sync", u.call("sync", string(marshal(wire.SyncRequest{
		Key: shopKey, Space: u.joined, Name: "Shop", Cursor: cursor, Changes: changes,
	})), &out), 200)
	return out
}

func (u user) push(ch wire.Change) wire.Result { u.t.Helper(); return u.sync(0, ch).Results[0] }

func edit(id string, base int64, kind memory.Kind, text string) wire.Change {
	return wire.Change{Type: wire.Memory, ID: id, Base: base,
		Body: marshal(memory.Item{Kind: kind, Text: text, Author: "forged"})}
}

func (u user) recall(query string) (out recalled) {
	u.t.Helper()
	same(u.t, query, u.call("recall?"+query, "", &out), 200)
	return out
}

// finds returns the results as "author: text", sorted.
func (u user) finds(query string) (found []string) {
	u.t.Helper()
	for _, h := range u.recall(query).Results {
		found = append(found, h.Author+": "+h.Summary)
	}
	slices.Sort(found)
	return found
}

func (u user) save(format string, args ...any) (out receipt) {
	u.t.Helper()
	same(u.t, "batch-mutate", u.call("batch-mutate", fmt.Sprintf(format, args...), &out), 200)
	return out
}

func (u user) card(item string, args ...any) receipt {
	u.t.Helper()
	if u.joined != "" {
		return u.save(`{"working_cards":{"project_id":"`+u.joined+`","items":[`+item+`]}}`, args...)
	}
	return u.save(`{"working_cards":{"repo_url":"`+shopURL+`","items":[`+item+`]}}`, args...)
}

func reasons(r receipt) (all []string) {
	for _, m := range append(r.Rejected, r.Failed...) {
		all = append(all, m.Reason)
	}
	return all
}

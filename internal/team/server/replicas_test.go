package server

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/belay/belay/internal/team/teamtest"
	"github.com/belay/belay/internal/team/wire"
	"github.com/belay/belay/test/testkit"
)

type replica struct {
	*exec.Cmd
	url   string
	log   bytes.Buffer
	acked atomic.Int64
}

func (r *replica) sync(token string, request wire.SyncRequest) (answer wire.SyncResponse, err error) {
	body, _ := json.Marshal(request)
	post, _ := http.NewRequest("POST", r.url+"/api/v1/sync", bytes.NewReader(body))
	post.Header.Set("Authorization", "Bearer "+token)
	response, err := http.DefaultClient.Do(post)
	if err != nil {
		return answer, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return answer, fmt.Errorf("status %s", response.Status)
	}
	err = json.NewDecoder(response.Body).Decode(&answer)
	return answer, err
}

// acks waits until the replica has acknowledged n more writes.
func (r *replica) acks(t *testing.T, n int64) {
	t.Helper()
	for goal, end := r.acked.Load()+
		n, time.Now().Add(2*time.Minute); r.acked.Load() < goal; time.Sleep(5 * time.Millisecond) {
		if time.Now().After(end) {
			t.Fatal("the replica takes no writes")
		}
	}
}

func TestCrashesLoseNoAcknowledgedWrite(t *testing.T) {
	database, exe, home := teamtest.Postgres(t), testkit.Binary(t), t.TempDir()
	belay := func(args ...string) *exec.Cmd {
		cmd := exec.CommandContext(t.Context(), exe, append([]string{"--json", "team"}, args...)...)
		cmd.Dir, cmd.Env = home, []string{"HOME=" + home, "BELAY_TEAM_DATABASE=" + database}
		return cmd
	}
	var replicas [2]replica
	var addresses [2]*json.Decoder
	for i := range replicas {
		r := &replicas[i]
		r.Cmd = belay("serve", "--listen", "127.0.0.1:0", "--rate", "0")
		r.Stderr = &r.log
		out, err := r.StdoutPipe()
		testkit.NoError(t, err)
		testkit.NoError(t, r.Start())
		addresses[i] = json.NewDecoder(out)
		t.Cleanup(func() {
			_ = r.Wait()
			u, _ := url.Parse(database)
			if password, _ := u.User.Password(); strings.Contains(r.log.String(), password) {
				t.Error("the log holds the database's password")
			}
		})
	}
	var printed struct{ URL, Token string }
	for i := range replicas {
		testkit.NoError(t, addresses[i].Decode(&printed))
		replicas[i].url = printed.URL
	}
	out, err := belay("token", "create", "load").Output()
	testkit.NoError(t, err)
	testkit.NoError(t, json.Unmarshal(out, &printed))

	// Each writer also follows its cursor, as a client does, and must miss nothing.
	type follower struct {
		cursor int64
		seen   map[string]bool
	}
	follow := func(f *follower, r *replica, changes ...wire.Change) (wire.SyncResponse, error) {
		answer, err := r.sync(printed.Token,
			wire.SyncRequest{Key: "remote:example.com/shop", Cursor: f.cursor, Changes: changes})
		if err == nil {
			f.cursor = answer.Cursor
			for _, record := range answer.Records {
				f.seen[record.ID] = true
			}
		}
		return answer, err
	}
	var (
		followers [9]follower // the last one starts after the load
		acked     sync.Map
		writers   sync.WaitGroup
	)
	ctx, stop := context.WithCancel(t.Context())
	defer writers.Wait()
	defer stop()
	for w := range followers {
		followers[w].seen = map[string]bool{}
	}
	for w := range len(followers) - 1 {
		writers.Go(func() {
			for n := 0; ctx.Err() == nil; n++ {
				id, r := fmt.Sprintf("m%d-%d", w, n), &replicas[(w+n)%2]
				answer, err := follow(&followers[w], r,
					wire.Change{Type: wire.Memory, ID: id, Body: fmt.Appendf(nil, `{"kind":"fact","text":"write %s"}`, id)})
				if err != nil {
					time.Sleep(5 * time.Millisecond)
				} else if answer.Results[0].Outcome == wire.Applied {
					acked.Store(id, true)
					r.acked.Add(1)
				}
			}
		})
	}
	victim, survivor := &replicas[0], &replicas[1]
	victim.acks(t, 100)
	testkit.NoError(t, victim.Process.Kill())
	survivor.acks(t, 100)
	teamtest.Restart(t)
	survivor.acks(t, 100)
	stop()
	writers.Wait()

	for w := range followers {
		for more := true; more; {
			answer, err := follow(&followers[w], survivor)
			testkit.NoError(t, err)
			more = answer.More
		}
		for id := range acked.Range {
			if !followers[w].seen[id.(string)] {
				t.Fatalf("client %d never got %s", w, id)
			}
		}
	}
	t.Logf("%d acknowledged writes", victim.acked.Load()+survivor.acked.Load())

	testkit.NoError(t, belay("token", "revoke", "load").Run())
	if _, err := survivor.sync(printed.Token, wire.SyncRequest{}); err == nil {
		t.Error("a revoked token works")
	}
}

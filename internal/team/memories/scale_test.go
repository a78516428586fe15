package memories

import (
	"database/sql"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/belay/belay/internal/memory/rank"
	"github.com/belay/belay/internal/team/teamtest"
	"github.com/belay/belay/internal/team/wire"
	"github.com/belay/belay/test/testkit"
)

const perAccount = 1000

// word draws from 2,000 words, the nth about 1/n as often as the first.
func word(random *rand.Rand) string {
	n := int(math.Pow(2000, random.Float64()))
	return string([]byte{'z', 'a' + byte(n%26), 'a' + byte(n/26%26), 'a' + byte(n/676), 'k'})
}

// populate syncs one account's memories, and copies its rows to the other accounts.
func populate(b *testing.B, url string, accounts int) []user {
	s, random := open(b, url), rand.New(rand.NewPCG(1, 2))
	users := []user{newUser(b, s, "u0")}
	var changes []wire.Change
	for i := range perAccount {
		changes = append(changes,
			edit(fmt.Sprintf("m%04d", i), 0, "fact", word(random)+" "+word(random)+" "+word(random)+" "+word(random)))
	}
	for page := range slices.Chunk(changes, wire.MaxChanges) {
		users[0].sync(math.MaxInt64, page...)
	}
	for i := 1; i < accounts; i++ {
		users = append(users, newUser(b, s, fmt.Sprint("u", i)))
	}
	testkit.NoError(b, s.db.Tx(b.Context(), func(tx *sql.Tx) error {
		_, err := tx.Exec(`CREATE TEMP TABLE first_records AS SELECT * FROM memory_records;
			CREATE TEMP TABLE first_postings AS SELECT * FROM memory_postings`)
		testkit.NoError(b, err)
		for i, u := range users[1:] {
			shelf, shift := i+2, rank.Key(int64(i+1)*perAccount, false)
			_, err := tx.Exec(fmt.Sprintf(`
				INSERT INTO memory_shelves SELECT %[1]d, s.id, '', docs, terms
					FROM spaces s, memory_shelves m WHERE s.owner = '%[3]s' AND m.id = 1;
				INSERT INTO memory_records SELECT key + %[2]d, %[1]d, type, id, version, author, session, task, kind, topic,
					at, expires, strength, digest, terms, body FROM first_records;
				INSERT INTO memory_postings SELECT %[1]d, term, key + %[2]d FROM first_postings`, shelf, shift, u.ID))
			testkit.NoError(b, err)
		}
		return nil
	}))
	if s.db.Postgres {
		_, err := s.db.Exec(`VACUUM ANALYZE`)
		testkit.NoError(b, err)
	}
	return users
}

// BenchmarkRecallAtScale puts the same questions, in turn, to 100,000 and to
// 1,000,000 memories. Run it with -benchtime 2000x.
func BenchmarkRecallAtScale(b *testing.B) {
	for name, database := range map[string]func(testing.TB) string{
		"sqlite": teamtest.SQLite, "postgres": teamtest.Postgres,
	} {
		b.Run(name, func(b *testing.B) {
			stores := [2][]user{populate(b, database(b), 100), populate(b, database(b), 1000)}
			var took [2][]time.Duration
			var total time.Duration
			random, hits := rand.New(rand.NewPCG(3, 4)), 0
			for n := 0; b.Loop(); n++ {
				query := "scope=all&limit=5&q=" + word(random) + "+" + word(random) + "+" + word(random)
				for _, i := range []int{n % 2, 1 - n%2} {
					start := time.Now()
					hits += len(stores[i][random.IntN(len(stores[i]))].recall(query).Results)
					took[i] = append(took[i], time.Since(start))
				}
				total += took[1][n]
			}
			p95 := func(i int) float64 { slices.Sort(took[i]); return took[i][len(took[i])*95/100].Seconds() * 1000 }
			var stats runtime.MemStats
			runtime.ReadMemStats(&stats)
			b.ReportMetric(p95(0), "p95-ms-100k")
			b.ReportMetric(p95(1), "p95-ms-1M")
			b.ReportMetric(p95(1)/p95(0), "p95-ratio")
			b.ReportMetric(float64(len(took[1]))/total.Seconds(), "recalls/s-1M")
			b.ReportMetric(float64(hits)/float64(2*len(took[1])), "hits/recall")
			b.ReportMetric(float64(stats.Sys)/1e6, "go-MB")
			if ratio := p95(1) / p95(0); ratio > 2 && len(took[1]) >= 200 {
				b.Errorf("ten times the accounts made recall %.1f times slower", ratio)
			}
		})
	}
}

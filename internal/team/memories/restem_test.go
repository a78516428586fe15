package memories

import (
	"fmt"
	"strings"
	"testing"

	"github.com/belay/belay/internal/memory"
	"github.com/belay/belay/internal/team/teamtest"
	"github.com/belay/belay/test/testkit"
)

func TestRecordsWithOldStemsAreFoundAfterAnUpgrade(t *testing.T) {
	teamtest.Each(t, func(t *testing.T, url string) {
		ann, _, _, _, shop := team(t, url)
		ann.push(edit("oldest", 0, memory.Fact, "gateway"))
		testkit.NoError(t, ann.s.write(t.Context(), ann.Account, []string{shop}, func(w *writer) error {
			for i := range restemBatch {
				r, err := w.get(shop, false, "memory", fmt.Sprint("m", i))
				testkit.NoError(t, err)
				testkit.NoError(t, w.putItem(&r, memory.Item{Text: fmt.Sprint("deploy ", i)}))
			}
			return nil
		}))
		// Porter's stemmer ended both words in "i".
		for step := range strings.SplitSeq(`UPDATE memory_records SET terms = replace(terms, 'y', 'i')
			UPDATE memory_postings SET term = replace(term, 'y', 'i')
			INSERT INTO memory_vectors SELECT key, 'model', digest, 'v' FROM memory_records
			UPDATE migrations SET version = 2 WHERE feature = 'memories'
			DROP TABLE memory_restem`, "\n") {
			_, err := ann.s.db.ExecContext(t.Context(), step)
			testkit.NoError(t, err)
		}
		number := func(query string) (n int) {
			testkit.NoError(t, ann.s.db.QueryRowContext(t.Context(), query).Scan(&n))
			return n
		}
		version := number(`SELECT max(version) FROM memory_records`)
		same(t, "before", ann.finds("q=gateway"+inShop), "[]")

		ann.s = open(t, url)
		same(t, "after", ann.finds("q=gateway"+inShop), "[ann: gateway]")
		same(t, "new postings", number(`SELECT count(*) FROM memory_postings WHERE term = 'deploy'`), restemBatch)
		same(t, "old postings", number(`SELECT count(*) FROM memory_postings WHERE term LIKE '%i'`), 0)
		same(t, "vectors", number(`SELECT count(*) FROM memory_vectors`), restemBatch+1)
		same(t, "version", number(`SELECT max(version) FROM memory_records`), version)
	})
}

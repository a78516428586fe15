//go:build unix

package memory_test

import (
	"database/sql"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/belay/belay/internal/memory"
	"github.com/belay/belay/internal/platform/store"
	"github.com/belay/belay/test/scenario"
	"github.com/belay/belay/test/testkit"
)

// manyRows is enough for an import to take many transactions.
const manyRows = 12_000

// rowsFile has a later wording of the memory "vpn", manyRows facts, and then the last line.
func rowsFile(t *testing.T, last string) string {
	var rows strings.Builder
	rows.WriteString(`{"id":"vpn","text":"Staging needs the tunnel","updated":"2026-02-01T00:00:00Z"}` + "\n")
	for i := range manyRows {
		fmt.Fprintf(&rows, `{"id":"r%d","text":"Quokka number n%d sleeps"}`+"\n", i, i)
	}
	path := filepath.Join(t.TempDir(), "rows.jsonl")
	testkit.NoError(t, os.WriteFile(path, []byte(rows.String()+last), 0o600))
	return path
}

// worldWithVPN has the memory that rowsFile updates.
func worldWithVPN(t *testing.T) (*scenario.World, *store.DB) {
	testkit.Slow(t)
	w := scenario.NewWorld(t, scenario.ShShop)
	w.Belay(0, "init", "--yes")
	w.Run(`{"id":"vpn","text":"Staging needs the VPN","at":"2026-01-01"}`, "import", "/dev/stdin", "--yes")
	db := testkit.Must(store.Open(store.Home(filepath.Join(w.Home, ".belay"))))
	t.Cleanup(func() { db.Close() })
	return w, db
}

func number(t *testing.T, db *store.DB, query string) (n int) {
	t.Helper()
	testkit.NoError(t, db.QueryRow(query).Scan(&n))
	return n
}

// frozenImport starts an import, and stops its process between two transactions once the query is true.
func frozenImport(t *testing.T, w *scenario.World, db *store.DB, path, when string) *exec.Cmd {
	cmd := w.Command(w.Exe, "import", path, "--yes")
	testkit.NoError(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Process.Kill() })
	scenario.Eventually(t, when, func() (reached bool) {
		testkit.NoError(t, db.Tx(func(tx *sql.Tx) error {
			if err := tx.QueryRow(when).Scan(&reached); err != nil || !reached {
				return err
			}
			testkit.NoError(t, cmd.Process.Signal(syscall.SIGSTOP))
			_, err := syscall.Wait4(cmd.Process.Pid, nil, syscall.WUNTRACED, nil)
			return err
		}))
		return reached
	})
	return cmd
}

const (
	halfStaged  = `SELECT staging FROM memory_import`
	halfIndexed = `SELECT NOT staging AND EXISTS (SELECT 1 FROM memory_incoming) FROM memory_import`
)

func showsNothingOfTheImport(t *testing.T, w *scenario.World) {
	t.Helper()
	for _, args := range [][]string{{"memory", "list"}, {"export"}, {"recall", "staging sleeps"}} {
		said := w.Belay(0, args...)
		scenario.Contains(t, said, "needs the VPN")
		scenario.Lacks(t, said, "Quokka", "tunnel")
	}
	scenario.Contains(t, w.Belay(0, "memory", "stats"), "1 fact,")
}

func showsAllOfTheImport(t *testing.T, w *scenario.World) {
	t.Helper()
	listed := scenario.Decode[struct{ Memories []memory.Item }](t, w.Run("", "memory", "list", "--json").Stdout).Memories
	if len(listed) != manyRows+1 {
		t.Fatalf("%d memories are listed", len(listed))
	}
	for i, it := range listed[1:] {
		if it.At.After(listed[i].At) {
			t.Fatalf("%s is listed after the older %s", it.ID, listed[i].ID)
		}
	}
	scenario.Contains(t, w.Belay(0, "memory", "show", "vpn"), "tunnel")
	scenario.Contains(t, w.Belay(0, "recall", fmt.Sprint("n", manyRows-1)), "Quokka")
}

func TestASessionWorksInTheMiddleOfAnImport(t *testing.T) {
	t.Parallel()
	w, db := worldWithVPN(t)
	cmd := frozenImport(t, w, db, rowsFile(t, ""), halfStaged)
	chat := w.Chat("one")
	chat.Prompts("Where does the pelican live?")
	chat.Shell("echo bad > src/tax.c")
	chat.IsSentBack("tax")
	showsNothingOfTheImport(t, w)
	testkit.NoError(t, cmd.Process.Signal(syscall.SIGCONT))
	testkit.NoError(t, cmd.Wait())
	showsAllOfTheImport(t, w)
	scenario.Contains(t, w.Belay(0, "recall", "pelican"), "Where does the pelican live?")
}

func TestAnInterruptedImportBringsNothing(t *testing.T) {
	t.Parallel()
	for signal, exit := range map[syscall.Signal]int{syscall.SIGINT: 130, syscall.SIGKILL: -1} {
		t.Run(signal.String(), func(t *testing.T) {
			t.Parallel()
			w, db := worldWithVPN(t)
			path := rowsFile(t, "")
			cmd := frozenImport(t, w, db, path, halfStaged)
			testkit.NoError(t, cmd.Process.Signal(signal))
			_ = cmd.Process.Signal(syscall.SIGCONT) // a killed one may be gone
			if err := cmd.Wait(); cmd.ProcessState.ExitCode() != exit {
				t.Errorf("it ended with %v", err)
			}
			showsNothingOfTheImport(t, w)
			w.Begin()
			scenario.Eventually(t, "the daily clean-up", func() bool {
				return !store.BackupDue(store.Home(filepath.Join(w.Home, ".belay")))
			})
			if n := number(t, db, `SELECT count(*) FROM memories`); n != 1 {
				t.Errorf("%d rows are left", n)
			}
			scenario.Contains(t, w.Belay(0, "import", path, "--yes"), fmt.Sprint(manyRows, " added, 1 updated"))
		})
	}
}

func TestAnImportKilledAfterItsCommitIsWhole(t *testing.T) {
	t.Parallel()
	w, db := worldWithVPN(t)
	cmd := frozenImport(t, w, db, rowsFile(t, ""), halfIndexed)
	testkit.NoError(t, cmd.Process.Kill())
	_ = cmd.Wait()
	w.Belay(0, "memory", "confirm", fmt.Sprint("r", manyRows-1)) // an edit of a row that waits for the index
	showsAllOfTheImport(t, w)
	if n := number(t, db, `SELECT sum(docs) FROM memory_sizes`); n != manyRows+1 {
		t.Errorf("the index counts %d memories", n)
	}
}

func TestABadLastRowBringsNothing(t *testing.T) {
	t.Parallel()
	w, _ := worldWithVPN(t)
	for _, last := range []string{`{"text":`, `{"text":"a","status":"odd"}`, `{"type":"rule","text":""}`} {
		scenario.Contains(t, w.Belay(2, "import", rowsFile(t, last), "--yes"), "nothing was imported")
		showsNothingOfTheImport(t, w)
	}
}

func TestCtrlCEndsAnImportFromAnOpenPipe(t *testing.T) {
	t.Parallel()
	w, _ := worldWithVPN(t)
	cmd := w.Command(w.Exe, "import", "/dev/stdin", "--yes")
	pipe := testkit.Must(cmd.StdinPipe())
	testkit.NoError(t, cmd.Start())
	testkit.Must(pipe.Write(testkit.Must(os.ReadFile(rowsFile(t, ""))))) // more than a pipe holds, so it is reading
	testkit.NoError(t, cmd.Process.Signal(os.Interrupt))
	if err := cmd.Wait(); cmd.ProcessState.ExitCode() != 130 {
		t.Errorf("it ended with %v", err)
	}
	showsNothingOfTheImport(t, w)
}

func TestPruneDeletesMoreThanOneTransactionHolds(t *testing.T) {
	t.Parallel()
	w, db := worldWithVPN(t)
	row := `{"session":"s","role":"user","at":"2001-01-01","text":"` + strings.Repeat("old words ", 30) + `"}` + "\n"
	w.Run(strings.Repeat(row, 2500), "import", "/dev/stdin", "--yes")
	scenario.Contains(t, w.Belay(0, "memory", "prune", "--dry-run"), "Would delete 2500 turns")
	scenario.Contains(t, w.Belay(0, "memory", "prune"), "Deleted 2500 turns")
	if n := number(t, db, `SELECT count(*) + (SELECT sum(docs) FROM memory_sizes) FROM memories`); n != 2 {
		t.Errorf("rows and index entries add up to %d", n)
	}
}

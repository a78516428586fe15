//go:build linux

package soak_test

import (
	"flag"
	"fmt"
	"io/fs"
	"iter"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/belay/belay/test/scenario"
	"github.com/belay/belay/test/testkit"
)

var (
	soakEvents = flag.Int("soak.events", 100_000, "how many hook events BenchmarkSoak sends")
	soakSeed   = flag.Uint64("soak.seed", 1, "the seed of what the soak's sessions do")
)

const (
	soakSessions = 8
	soakProjects = 3
	// soakChild holds the number of events, for a test binary that has a mount namespace of its own.
	soakChild = "BELAY_SOAK_CHILD"
)

// A weather is the fault that is in force. Under the last three, belay's folder takes few writes or none.
const (
	calm     = "calm"
	killing  = "kill -9"
	tight    = "nearly full"
	full     = "full"
	readOnly = "read-only"
)

// A soak is several sessions at work on one home, while faults come and go.
type soak struct {
	testing.TB
	projects []*scenario.World
	chats    []*scenario.Chat // they go on from one stretch of the soak to the next
	disk     *disk
	events   atomic.Int64

	// Each process runs under a read lock, so it meets one weather.
	turning sync.RWMutex
	weather string
	stretch int // counts changes of weather

	cost map[string][]time.Duration // if set, it gets the CPU of each event, by kind

	mu     sync.Mutex
	acked  map[string][]string // by the command that must show them
	counts map[string]float64
}

// TestSoak needs no privilege: its disk is a limit on the size of files.
func TestSoak(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	runSoak(t, false, 700)
}

// TestSoakOnARealDisk fills a tmpfs and remounts it read-only.
func TestSoakOnARealDisk(t *testing.T) {
	testkit.Slow(t)
	if events, err := strconv.Atoi(os.Getenv(soakChild)); err == nil {
		for name, value := range runSoak(t, true, events) {
			fmt.Println("figure", name, value)
		}
		return
	}
	t.Parallel()
	if !canMount(t) {
		t.Skip("this user may not mount a tmpfs in a namespace; TestSoak covers the rest")
	}
	soakApart(t, 700)
}

// BenchmarkSoak is the soak at full size. Run it with -benchtime 1x.
func BenchmarkSoak(b *testing.B) {
	if !canMount(b) {
		testkit.Missing(b, "leave to mount a tmpfs under unshare")
	}
	for b.Loop() {
		figures := soakApart(b, *soakEvents)
		for name, value := range figures {
			b.ReportMetric(value, name)
		}
	}
}

func unshared(args ...string) *exec.Cmd {
	return exec.Command("unshare", append([]string{"--map-root-user", "--mount"}, args...)...)
}

func canMount(t testing.TB) bool {
	return unshared("mount", "-t", "tmpfs", "tmpfs", t.TempDir()).Run() == nil
}

// soakApart runs the soak in a mount namespace, which ends with it.
func soakApart(t testing.TB, events int) map[string]float64 {
	cmd := unshared(os.Args[0], "-test.run=^TestSoakOnARealDisk$", fmt.Sprint("-soak.seed=", *soakSeed))
	cmd.Env = append(os.Environ(), fmt.Sprint(soakChild, "=", events))
	out, err := cmd.CombinedOutput()
	figures := map[string]float64{}
	for line := range strings.Lines(string(out)) {
		if words := strings.Fields(line); len(words) == 3 && words[0] == "figure" {
			figures[words[1]], _ = strconv.ParseFloat(words[2], 64)
		}
	}
	if err != nil || figures["events"] < float64(events) {
		fmt.Print(string(out)) // a benchmark's log is cut at ten lines
		t.Fatalf("the soak failed: %v", err)
	}
	return figures
}

// runSoak measures cost only in a run of some thousand events.
func runSoak(t testing.TB, mount bool, events int) map[string]float64 {
	s := newSoak(t, mount)
	const window = 1000
	if events < 3*window {
		// Which event meets which fault is chance, so a short soak goes on until it has seen every outcome.
		for round := 1; round <= 10 && len(s.unseen()) > 0 && !s.Failed(); round++ {
			s.storm(int(s.events.Load())+events, 0.6)
		}
		calmly(40, 0, s) // the sessions recover
	} else {
		s.storm(events, 0.07)
		calmly(window/10, 0, s) // the sessions recover
		s.compareWithNew(window)
	}
	s.findAcknowledged()
	s.checkSize()
	if unseen := s.unseen(); len(unseen) > 0 {
		t.Errorf("the soak had no %s", strings.Join(unseen, ", "))
	}
	s.counts["events"] = float64(s.events.Load())
	return s.counts
}

func (s *soak) unseen() []string {
	return slices.DeleteFunc([]string{"kills", "fault-notices", "refused-writes", "acknowledged",
		"guard-stops-on-a-bad-disk", "sent-back"},
		func(what string) bool { return s.counts[what] > 0 })
}

// newSoak gives each session a source file with a test of its own, so that each knows what it broke.
func newSoak(t testing.TB, mount bool) *soak {
	s := &soak{TB: t, weather: calm, acked: map[string][]string{}, counts: map[string]float64{}}
	for i := range soakProjects {
		w := scenario.NewWorld(s)
		if i == 0 {
			w.Env = append(w.Env, "TMPDIR="+s.TempDir())
			s.disk = newDisk(s, filepath.Join(w.Home, ".belay"), mount)
		} else {
			w.Home, w.Env = s.projects[0].Home, s.projects[0].Env
		}
		sources, names := testkit.Files{}, "total tax"
		for n := i; n < soakSessions; n += soakProjects {
			sources[fmt.Sprintf("src/part%d.c", n)], names = "ok\n", fmt.Sprintf("%s part%d", names, n)
		}
		sources["tests/run.sh"] = strings.Replace(scenario.ShShop["tests/run.sh"], "total tax", names, 1)
		w.Commit(scenario.ShShop, sources)
		w.Write(testkit.Files{"notes.txt": "the user's\n"})
		w.Belay(0, "init", "--yes", "--host", "claude")
		w.AddRule("Use pnpm", "--project", "--command", "npm", "--bad", "npm i", "--good", "pnpm i")
		s.projects = append(s.projects, w)
	}
	for n := range soakSessions {
		s.chats = append(s.chats, &scenario.Chat{World: s.projects[n%soakProjects]})
	}
	return s
}

// calmly has the sessions of each soak take turns, one at a time, until the first
// has sent so many events. Equal scripts give equal events.
func calmly(events int, script uint64, soaks ...*soak) {
	var agents []*soakAgent
	for n := range soakSessions {
		for _, s := range soaks {
			agents = append(agents, s.agent(n, rand.New(rand.NewPCG(*soakSeed, script<<8+uint64(n)))))
		}
	}
	for n, end := 0, soaks[0].events.Load()+int64(events); soaks[0].events.Load() < end; n++ {
		same := agents[n%soakSessions*len(soaks):][:len(soaks)]
		slices.Reverse(same) // each goes first in turn
		inStep(same)
	}
}

// inStep has each agent take a turn, and changes agent after every process.
func inStep(agents []*soakAgent) {
	var steps []func() (struct{}, bool)
	for _, a := range agents {
		step, stop := iter.Pull(func(yield func(struct{}) bool) {
			a.between = func() { yield(struct{}{}) }
			a.turn(0)
		})
		defer stop()
		steps = append(steps, step)
	}
	for len(steps) > 0 {
		steps = slices.DeleteFunc(steps, func(step func() (struct{}, bool)) bool { _, more := step(); return !more })
	}
}

// compareWithNew compares the cost of the same events in the soaked home and in a new one.
// They alternate, since the machine's speed drifts by more than the difference. The new home is
// measured in its second window, after what happens only once: session starts and the first backup.
func (s *soak) compareWithNew(window int) {
	fresh := newSoak(s.TB, s.disk.mounted)
	for i, name := range []string{"last/first-", "last/second-"} {
		s.cost, fresh.cost = map[string][]time.Duration{}, map[string][]time.Duration{}
		calmly(window, uint64(1+i), s, fresh)
		for kind, cost := range s.cost {
			s.counts[name+kind] = mean(cost) / mean(fresh.cost[kind])
		}
	}
}

func mean(costs []time.Duration) float64 {
	var sum time.Duration
	for _, cost := range costs {
		sum += cost
	}
	return float64(sum) / float64(len(costs))
}

// storm runs all sessions at once, and changes the weather under them, until so many events were sent.
func (s *soak) storm(until int, writing float64) {
	var sessions sync.WaitGroup
	var over atomic.Bool
	script := uint64(3 + s.stretch)
	for n := range soakSessions {
		sessions.Go(func() {
			a := s.agent(n, rand.New(rand.NewPCG(*soakSeed, script<<8+uint64(n))))
			for !over.Load() {
				a.turn(writing)
			}
		})
	}
	cycle := []string{calm, killing, full, calm, killing, readOnly, tight}
	stretch := min(500, (until-int(s.events.Load()))/len(cycle))
	for i := 0; (i < len(cycle) || s.events.Load() < int64(until)) && !s.Failed(); i++ {
		s.change(cycle[i%len(cycle)])
		for end := s.events.Load() + int64(stretch); s.events.Load() < end && !s.Failed(); {
			time.Sleep(5 * time.Millisecond)
		}
	}
	s.change(calm)
	over.Store(true)
	sessions.Wait()
}

func (s *soak) change(weather string) {
	s.turning.Lock()
	defer s.turning.Unlock()
	s.disk.change(s.weather, weather)
	s.weather = weather
	s.stretch++
}

func (s *soak) count(what string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.counts[what]++
}

// acknowledge notes words that a command must print at the end.
func (s *soak) acknowledge(command, words string) {
	s.count("acknowledged")
	s.mu.Lock()
	defer s.mu.Unlock()
	s.acked[command] = append(s.acked[command], words)
}

func (s *soak) findAcknowledged() {
	for command, all := range s.acked {
		shown := map[string]bool{}
		for _, w := range s.projects {
			for word := range strings.FieldsFuncSeq(w.Belay(0, strings.Fields(command)...), func(r rune) bool {
				return r < 'a' || r > 'z'
			}) {
				shown[word] = true
			}
		}
		if lost := slices.DeleteFunc(all, func(word string) bool { return shown[word] }); len(lost) > 0 {
			s.Errorf("belay %s lacks %d acknowledged writes, such as %s", command, len(lost), lost[0])
		}
	}
	scenario.Lacks(s, s.projects[0].Run("", "doctor").Stdout, "damaged", "belay.db")
}

// checkSize wants each journal within its limit. Other data expires by age, which a
// soak never reaches, so it may grow only in proportion to what was said and written.
func (s *soak) checkSize() {
	var journals, rest int64
	err := filepath.Walk(s.disk.dir, func(path string, info fs.FileInfo, err error) error {
		switch {
		case err != nil || info.IsDir():
		case !strings.Contains(info.Name(), ".jsonl") || strings.Contains(path, "/sessions/"):
			rest += info.Size()
		case info.Size() > 2<<20+64<<10:
			s.Errorf("%s has %d bytes", path, info.Size())
		default:
			journals += info.Size()
		}
		return err
	})
	if most := 4<<20 + 400*s.events.Load(); err != nil || rest > most {
		s.Errorf("belay's folder holds %d bytes beside its journals, want at most %d: %v", rest, most, err)
	}
	s.counts["journals-MB"], s.counts["home-MB"] = float64(journals)/1e6, float64(journals+rest)/1e6
}

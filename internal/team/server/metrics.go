package server

import (
	"bytes"
	"fmt"
	"maps"
	"net/http"
	"runtime"
	"slices"
	"sync"
	"time"
)

// buckets are the histogram's upper bounds, in seconds.
var buckets = [...]float64{.001, .005, .025, .1, .25, 1, 5}

// metrics are labelled only by route and status, so they are few and name nobody.
type metrics struct {
	sync.Mutex
	routes map[string]*routeMetrics
}

type routeMetrics struct {
	statuses map[int]int64
	within   [len(buckets)]int64
	count    int64
	seconds  float64
}

func (m *metrics) observe(route string, status int, took time.Duration) {
	m.Lock()
	defer m.Unlock()
	r := m.routes[route]
	if r == nil {
		r = &routeMetrics{statuses: map[int]int64{}}
		m.routes[route] = r
	}
	r.statuses[status]++
	r.count++
	r.seconds += took.Seconds()
	for i, bound := range buckets {
		if took.Seconds() <= bound {
			r.within[i]++
		}
	}
}

// text is Prometheus's text format.
func (m *metrics) text() *bytes.Buffer {
	m.Lock()
	defer m.Unlock()
	counts := bytes.NewBufferString("# TYPE belay_requests_total counter\n")
	times := bytes.NewBufferString("# TYPE belay_request_seconds histogram\n")
	for _, route := range slices.Sorted(maps.Keys(m.routes)) {
		r := m.routes[route]
		for _, status := range slices.Sorted(maps.Keys(r.statuses)) {
			fmt.Fprintf(counts, "belay_requests_total{route=%q,status=\"%d\"} %d\n", route, status, r.statuses[status])
		}
		for i, bound := range buckets {
			fmt.Fprintf(times, "belay_request_seconds_bucket{route=%q,le=\"%g\"} %d\n", route, bound, r.within[i])
		}
		fmt.Fprintf(times, "belay_request_seconds_bucket{route=%q,le=\"+Inf\"} %d\n", route, r.count)
		fmt.Fprintf(times, "belay_request_seconds_sum{route=%q} %g\n", route, r.seconds)
		fmt.Fprintf(times, "belay_request_seconds_count{route=%q} %d\n", route, r.count)
	}
	counts.Write(times.Bytes())
	return counts
}

func (s *Server) serveMetrics(w http.ResponseWriter, _ *http.Request) {
	out, pool := s.metrics.text(), s.db.Stats()
	one := func(name, kind string, value any) { fmt.Fprintf(out, "# TYPE %s %s\n%[1]s %[3]v\n", name, kind, value) }
	one("belay_database_connections_in_use", "gauge", pool.InUse)
	one("belay_database_wait_seconds_total", "counter", pool.WaitDuration.Seconds())
	one("go_goroutines", "gauge", runtime.NumGoroutine())
	w.Header().Set("Content-Type", "text/plain; version=0.0.4")
	_, _ = out.WriteTo(w)
}

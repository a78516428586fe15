//go:build linux

package main

import (
	"math"
	"slices"
	"time"

	"golang.org/x/sys/unix"
)

// A cost is in seconds, and covers every process below this one.
type cost struct {
	Wall float64 `json:"wall"`
	CPU  float64 `json:"cpu"`
}

func (c *cost) add(other cost) { c.Wall, c.CPU = c.Wall+other.Wall, c.CPU+other.CPU }

func (c cost) over(other cost) cost { return cost{ratio(c.Wall, other.Wall), ratio(c.CPU, other.CPU)} }

// ratio has three decimals, and is 0 if there is nothing to divide by.
func ratio(a, b float64) float64 {
	if b == 0 {
		return 0
	}
	return math.Round(a/b*1000) / 1000
}

func median(values []float64) float64 {
	if len(values) == 0 {
		return 0
	}
	sorted := slices.Sorted(slices.Values(values))
	return ratio(sorted[len(sorted)/2]+sorted[(len(sorted)-1)/2], 2)
}

// startClock relies on the program doing one thing at a time.
func startClock() (elapsed func() cost) {
	for reap(unix.WNOHANG) { // what ended earlier is not to be counted
	}
	wall, cpu := time.Now(), childrenCPU()
	return func() cost {
		return cost{time.Since(wall).Round(time.Millisecond).Seconds(),
			(childrenCPU() - cpu).Round(time.Millisecond).Seconds()}
	}
}

func childrenCPU() time.Duration {
	var usage unix.Rusage
	_ = unix.Getrusage(unix.RUSAGE_CHILDREN, &usage) // fails only for wrong arguments
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// adoptOrphans makes a check that outlives its hook our child, so that it can be awaited and its CPU counts.
func adoptOrphans() error { return unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) }

// reap reports whether a child has ended.
func reap(options int) bool {
	pid, _ := unix.Wait4(-1, nil, options, nil) // an error means that none has
	return pid > 0
}

package main

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A result is one figure of a benchmark or a test, named without its prefix.
type result struct {
	name, unit string
	value      float64
}

var processors = regexp.MustCompile(`-\d+$`)

// parse reads the lines of benchmarks, and the attributes that tests report.
func parse(output string) (results []result) {
	add := func(name, unit, number string) {
		if value, err := strconv.ParseFloat(number, 64); err == nil {
			results = append(results, result{name, unit, value})
		}
	}
	for line := range strings.Lines(output) {
		switch fields := strings.Fields(line); {
		case len(fields) == 5 && fields[1] == "ATTR":
			add(strings.TrimPrefix(fields[2], "Test"), fields[3], fields[4])
		case strings.HasPrefix(line, "Benchmark"):
			for i := 2; i+1 < len(fields); i += 2 {
				add(processors.ReplaceAllString(strings.TrimPrefix(fields[0], "Benchmark"), ""), fields[i+1], fields[i])
			}
		}
	}
	return results
}

// A slot in the page is a comment, `<!--NAME UNIT-->` or `<!--NAME UNIT max 6-->`, and the
// figure after it. NAME covers its sub-benchmarks, and several results make a range.
var slot = regexp.MustCompile(`(<!--(\S+) (\S+?)(?: (min|max) ([\d.]+))?-->)[\d.]*\d(?: to [\d.]*\d)?(?: \(missed\))?`)

// fill rewrites the slots of one run. The error lists each figure that misses
// its limit, and each that was not measured and so keeps its old value.
func fill(page, run string, results []result) (filled string, faults error) {
	filled = slot.ReplaceAllStringFunc(page, func(old string) string {
		match := slot.FindStringSubmatch(old)
		comment, name, unit, bound := match[1], match[2], match[3], match[4]
		if !within(name, run) {
			return old
		}
		var values []float64
		for _, r := range results {
			if r.unit == unit && within(r.name, name) {
				values = append(values, r.value)
			}
		}
		if len(values) == 0 {
			faults = errors.Join(faults,
				fmt.Errorf("%s gave no %s; it may need a program that .ci/tools installs, or ../shared", name, unit))
			return old
		}
		least, most := slices.Min(values), slices.Max(values)
		figure := strings.Join(slices.Compact([]string{round(least), round(most)}), " to ")
		limit, _ := strconv.ParseFloat(match[5], 64)
		if bound == "min" && least < limit || bound == "max" && most > limit {
			faults = errors.Join(faults, fmt.Errorf("%s: %s %s misses the %s of %v", name, figure, unit, bound, limit))
			figure += " (missed)"
		}
		return comment + figure
	})
	return filled, faults
}

func within(name, parent string) bool { return name == parent || strings.HasPrefix(name, parent+"/") }

func round(value float64) string {
	switch {
	case value >= 100 || value == 0:
		return fmt.Sprintf("%.0f", value)
	case value >= 2:
		return fmt.Sprintf("%.1f", value)
	}
	return fmt.Sprintf("%.2f", value)
}

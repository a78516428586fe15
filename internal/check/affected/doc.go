// Package affected chooses the tests that a change can affect, from the footprints of an earlier run.
package affected

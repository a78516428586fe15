//go:build !linux

package proc

// HugePages does nothing here: only Linux takes such advice.
func HugePages() {}

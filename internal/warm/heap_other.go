//go:build !linux

package warm

func useHugePage() {}

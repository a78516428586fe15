//go:build !linux && !darwin

package basecopy

import "io/fs"

func changeTime(fs.FileInfo) int64 { return 0 }

func isHardLinked(fs.FileInfo) bool { return false }

func cloneFile(from, to string, perm fs.FileMode) error { return copyFile(from, to, perm) }

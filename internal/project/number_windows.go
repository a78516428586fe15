package project

import "io/fs"

// fileNumber adds nothing on Windows, where a copy has a time of birth of its own.
func fileNumber(fs.FileInfo) uint64 { return 0 }

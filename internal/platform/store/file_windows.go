package store

import (
	"io/fs"
	"time"
)

func statusTime(info fs.FileInfo) time.Time { return info.ModTime() }

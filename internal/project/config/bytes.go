package config

import (
	"math"
	"strconv"
	"strings"

	"github.com/belay/belay/internal/platform/i18n"
)

// Bytes is an amount of disk.
type Bytes int64

const megabyte, gigabyte Bytes = 1e6, 1e9

// parseBytes reads "500MB" or "1.5 GB", to the nearest megabyte. An error completes a
// sentence that starts with the setting's name.
func parseBytes(s string) (Bytes, error) {
	s = strings.ToLower(strings.TrimSpace(s))
	unit := strings.TrimLeft(s, "0123456789.")
	n, err := strconv.ParseFloat(strings.TrimSuffix(s, unit), 64)
	n *= map[string]float64{"m": 1, "mb": 1, "g": 1e3, "gb": 1e3, "t": 1e6, "tb": 1e6}[strings.TrimSpace(unit)]
	if err != nil || n < 1 || n > 1e9 {
		return 0, i18n.Later(`must be a size from 1MB to 1000TB with its unit, such as "500MB" or "10GB"`)
	}
	return Bytes(math.Round(n)) * megabyte, nil
}

// String is exact for a setting, and rounds other sizes to a tenth of a megabyte or, from 1GB, to a whole one.
func (b Bytes) String() string {
	if b >= gigabyte {
		return strconv.FormatFloat(math.Round(float64(b)/1e6)/1e3, 'f', -1, 64) + "GB"
	}
	return strconv.FormatFloat(math.Round(float64(b)/1e5)/10, 'f', -1, 64) + "MB"
}

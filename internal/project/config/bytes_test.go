package config

import "testing"

func TestSizesNeedAUnit(t *testing.T) {
	for typed, want := range map[string]Bytes{
		"500MB": 5e8, " 1.5 gb": 15e8, "2T": 2e12, "5": 0, "0GB": 0, "-1GB": 0, "GB": 0, "1.2.3GB": 0, "9999TB": 0,
	} {
		if got, err := parseBytes(typed); got != want || (err == nil) != (want > 0) {
			t.Errorf("%q: got %d and %v, want %d", typed, got, err, want)
		}
	}
}

func FuzzASizeReadsBackAsItIsShown(f *testing.F) {
	f.Add("1.2345GB")
	f.Add("999.6 mb")
	f.Fuzz(func(t *testing.T, typed string) {
		if size, err := parseBytes(typed); err == nil {
			if again, err := parseBytes(size.String()); again != size {
				t.Errorf("%q is %d, and then %d: %v", typed, size, again, err)
			}
		}
	})
}

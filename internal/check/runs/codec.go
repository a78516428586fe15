package runs

import (
	"bytes"
	"compress/flate"
	"encoding/json"
	"errors"
	"unique"

	"github.com/belay/belay/internal/check/compare"
	"github.com/belay/belay/internal/check/runner/report"
)

// A run is stored as compressed JSON values: the number of tests, the run
// without them, each test, and then the footprints. No suite is ever in memory as one text.

func encode(r *compare.Run) ([]byte, error) {
	var data bytes.Buffer
	compressor, err := flate.NewWriter(&data, flate.BestSpeed)
	if err != nil {
		return nil, err
	}
	encoder, head := json.NewEncoder(compressor), *r
	head.Tests = nil
	err = errors.Join(encoder.Encode(len(r.Tests)), encoder.Encode(head))
	for i := 0; i < len(r.Tests) && err == nil; i++ {
		err = encoder.Encode(&r.Tests[i])
	}
	err = errors.Join(err, encoder.Encode(r.Footprints), compressor.Close())
	return data.Bytes(), err
}

func decode(r *compare.Run, data []byte) error {
	decoder := json.NewDecoder(flate.NewReader(bytes.NewReader(data)))
	var count uint32
	if err := errors.Join(decoder.Decode(&count), decoder.Decode(r)); err != nil {
		return err
	}
	r.Tests = make([]report.Test, count)
	for i := range r.Tests {
		test := &r.Tests[i]
		if err := decoder.Decode(test); err != nil {
			return err
		}
		for _, repeated := range []*string{&test.Suite, &test.File, &test.Runner, &test.Dir, &test.Unit} {
			*repeated = unique.Make(*repeated).Value()
		}
	}
	if !decoder.More() {
		return nil
	}
	return decoder.Decode(&r.Footprints)
}

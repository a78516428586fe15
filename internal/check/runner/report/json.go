package report

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
)

// A jsonReader walks a document without holding more than one test's JSON.
type jsonReader struct {
	builder
	d     *json.Decoder
	value *limit
}

// parseJSON reads the report of jest, vitest, mocha or rspec, told apart by
// their keys. What follows the report is ignored.
func parseJSON(in io.Reader) (*Report, error) {
	j := &jsonReader{value: valueLimit(in)}
	j.d = json.NewDecoder(j.value)
	var (
		jest  jestRun
		mocha mochaRun
		rspec rspecRun
	)
	err := j.object(func(key string) error {
		for _, read := range [...]func(*jsonReader, string) (bool, error){jest.read, mocha.read, rspec.read} {
			if known, err := read(j, key); known {
				return err
			}
		}
		return j.skip()
	})
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	switch {
	case err != nil:
		return nil, fmt.Errorf("its JSON cannot be read: %w", err)
	case jest.seen:
		jest.finish(j)
		return j.report(Jest), nil
	case mocha.stats && mocha.lists == 3:
		return j.report(Mocha), nil
	case rspec.seen && rspec.summary != nil:
		rspec.finish(j)
		return j.report(RSpec), nil
	}
	return nil, errFormat
}

// object calls field, which must read the value, for each key of an object.
func (j *jsonReader) object(field func(key string) error) error {
	return j.each('{', func() error {
		token, err := j.d.Token()
		if err != nil {
			return err
		}
		key, _ := token.(string)
		return field(key)
	})
}

// each calls item, which must read it, for each member of the array or object
// that comes next. null has no members.
func (j *jsonReader) each(open json.Delim, item func() error) error {
	token, err := j.d.Token()
	if err != nil || token == nil {
		return err
	}
	if token != open {
		return fmt.Errorf("expected %q at byte %d", open, j.d.InputOffset())
	}
	for j.d.More() {
		j.value.left = MaxValue
		if err := cmp.Or(item(), j.full()); err != nil {
			return err
		}
	}
	_, err = j.d.Token()
	return err
}

// skip passes over a value token by token, since coverage data can be huge.
func (j *jsonReader) skip() error {
	for depth := 0; ; {
		j.value.left = MaxValue
		token, err := j.d.Token()
		switch token {
		case json.Delim('{'), json.Delim('['):
			depth++
		case json.Delim('}'), json.Delim(']'):
			depth--
		}
		if depth > 10_000 {
			return errors.New("it nests too deep")
		}
		if err != nil || depth == 0 {
			return err
		}
	}
}

// decodeEach decodes the members of an array one at a time.
func decodeEach[T any](j *jsonReader, use func(*T)) error {
	return j.each('[', func() error {
		var v T
		if err := j.d.Decode(&v); err != nil {
			return err
		}
		use(&v)
		return nil
	})
}

// loose is a string that JavaScript may have filled with any value.
type loose string

func (l *loose) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, (*string)(l)) != nil {
		*l = loose(data)
	}
	return nil
}

package jsonl

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
)

// AppendFields is Append for the records of every tool call, since reflecting on a
// struct costs a new process more than the write does. It takes plain keys and
// their values in turn, and leaves out empty values.
func AppendFields(path string, fields ...any) error {
	data, err := encode(fields)
	if err != nil {
		return err
	}
	return appendLine(path, data)
}

func encode(fields []any) ([]byte, error) {
	var members []string
	for pair := range slices.Chunk(fields, 2) {
		value, err := encodeValue(pair[1])
		if err != nil {
			return nil, err
		}
		switch value {
		case "0", `""`, "false", "[]", "{}":
		default:
			members = append(members, `"`+pair[0].(string)+`":`+value)
		}
	}
	return []byte("{" + strings.Join(members, ",") + "}"), nil
}

func encodeValue(value any) (string, error) {
	switch v := value.(type) {
	case int64:
		return strconv.FormatInt(v, 10), nil
	case bool:
		return strconv.FormatBool(v), nil
	case string:
		if !strings.ContainsFunc(v, func(r rune) bool { return r < '0' || r > 'z' || r == '\\' }) {
			return `"` + v + `"`, nil
		}
	case []string:
		if len(v) == 0 {
			return "[]", nil
		}
	case map[string]int64:
		if len(v) == 0 {
			return "{}", nil
		}
	}
	data, err := json.Marshal(value)
	return string(data), err
}

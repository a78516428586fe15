package cli

import (
	"encoding/json"
	"os"
	"reflect"
	"slices"
)

// A failure is what --json prints for a command that could not report.
type failure struct {
	Error string `json:"error"`
}

// report prints value as JSON if that was asked for, and else calls show.
func (a *app) report(value any, show func()) error {
	if a.json {
		return a.printJSON(value)
	}
	show()
	return nil
}

// printJSON prints the command's answer.
func (a *app) printJSON(value any) error {
	a.answered = true
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetEscapeHTML(false)
	if !a.streams {
		encoder.SetIndent("", "  ")
	}
	return encoder.Encode(withoutNils(reflect.ValueOf(value)).Interface())
}

// asksForJSON also sees a --json that stands after a flag which could not be parsed.
func asksForJSON(args []string) bool {
	at, end := slices.Index(args, "--json"), slices.Index(args, "--")
	return at >= 0 && (end < 0 || at < end)
}

// withoutNils copies v with each nil list and map made empty, which JSON would show as null.
func withoutNils(v reflect.Value) reflect.Value {
	out := reflect.New(v.Type()).Elem()
	out.Set(v)
	replaceNils(out)
	return out
}

// replaceNils does the work of withoutNils. It changes v itself, but copies whatever v points to.
func replaceNils(v reflect.Value) {
	if v.Kind() == reflect.Struct {
		for i := range v.NumField() {
			if field := v.Type().Field(i); field.Tag.Get("json") != "-" && (field.IsExported() || field.Anonymous) {
				replaceNils(v.Field(i))
			}
		}
	}
	switch kind := v.Kind(); {
	case !v.CanSet():
	case kind == reflect.Pointer && !v.IsNil():
		v.Set(withoutNils(v.Elem()).Addr())
	case kind == reflect.Interface && !v.IsNil():
		v.Set(withoutNils(v.Elem()))
	case kind == reflect.Slice && v.Type().Elem().Kind() != reflect.Uint8: // bytes are no list in JSON
		list := reflect.MakeSlice(v.Type(), v.Len(), v.Len())
		for i := range reflect.Copy(list, v) {
			replaceNils(list.Index(i))
		}
		v.Set(list)
	case kind == reflect.Map:
		object := reflect.MakeMap(v.Type())
		for key, value := range v.Seq2() {
			object.SetMapIndex(key, withoutNils(value))
		}
		v.Set(object)
	}
}

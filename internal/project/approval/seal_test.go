package approval

import (
	"reflect"
	"testing"
)

func TestASealCoversEveryWordOfAnItem(t *testing.T) {
	shown := Item{ID: "3fa9c2d1", Alias: "fee", Kind: "plan", Title: "Fee", Detail: "- A fee ::test"}
	again := shown
	again.Grant = func(Person) error { return nil }
	if again.Seal() != shown.Seal() {
		t.Error("the same item, read again, has another seal")
	}
	for field := range reflect.TypeFor[Item]().Fields() {
		if changed := shown; field.Type.Kind() == reflect.String {
			value := reflect.ValueOf(&changed).Elem().FieldByIndex(field.Index)
			if value.SetString(value.String() + "\n1. A suggestion"); changed.Seal() == shown.Seal() {
				t.Errorf("a change to %s keeps the seal", field.Name)
			}
		}
	}
}

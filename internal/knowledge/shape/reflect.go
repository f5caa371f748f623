package shape

import (
	"encoding/json"
	"math"
	"reflect"
	"strings"
)

// Of returns the type of one of Kubernetes' API structs, such as a pod, which no CUE here describes.
// The struct must not contain itself.
func Of[T any]() *Type { return reflected(reflect.TypeFor[T]()) }

func reflected(t reflect.Type) *Type {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if t.Name() == "Quantity" {
		return Lookup("#Quantity")
	}
	if reflect.PointerTo(t).Implements(reflect.TypeFor[json.Unmarshaler]()) {
		return &Type{Kind: Any}
	}
	switch t.Kind() {
	case reflect.Bool:
		return &Type{Kind: Bool}
	case reflect.String:
		return &Type{Kind: String}
	case reflect.Int32, reflect.Int64:
		limit := math.Pow(2, float64(t.Bits()-1))
		return &Type{Kind: Int, Min: -limit, Max: limit - 1}
	case reflect.Slice:
		return &Type{Kind: List, Elem: reflected(t.Elem())}
	case reflect.Map:
		return &Type{Kind: Map, Elem: reflected(t.Elem())}
	case reflect.Struct:
		structure := &Type{Kind: Struct}
		for field := range t.Fields() {
			if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" {
				structure.Fields = append(structure.Fields, &Field{Name: name, Type: reflected(field.Type)})
			} else if field.Anonymous {
				structure.Fields = append(structure.Fields, reflected(field.Type).Fields...)
			}
		}
		return structure
	}
	return &Type{Kind: Any}
}

package metrics

import (
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/citibike-tui/citibike-tui/engine/status"
)

const prefix = "citibike_"

// Of the text fields, those that tell list items apart become labels, and those that hold a state
// become a series of their own with the value 1. Other text is no figure.
var (
	labelFields = []string{"name", "engine", "table"}
	stateFields = []string{"state", "wal_status"}
	wordStart   = regexp.MustCompile(`([a-z])([A-Z])`)
)

type sample struct {
	name, help string
	labels     prometheus.Labels
	value      float64
}

type sampler struct {
	samples []sample
	seen    map[string]bool
}

func samples(s status.Status) []sample {
	out := &sampler{seen: map[string]bool{}}
	out.add("warnings", "The number of warnings; 0 is healthy.", nil, float64(len(s.Warnings)))
	for _, w := range s.Warnings {
		out.add("warning", "1 while this warning stands.", prometheus.Labels{"kind": w.Kind, "subject": w.Subject}, 1)
	}
	for field, value := range reflect.ValueOf(s).Fields() {
		pane, isPane := value.Interface().(interface{ Stale() bool })
		if !isPane {
			out.walk(value)
			continue
		}
		out.add("pane_stale", "1 when the pane's probe fails. Its figures are then left out.", prometheus.Labels{"pane": jsonName(field)}, number(pane.Stale()))
		if !pane.Stale() {
			out.walk(value.FieldByName("Value"))
		}
	}
	return out.samples
}

// walk finds the structs in a value.
func (s *sampler) walk(v reflect.Value) {
	switch v.Kind() {
	case reflect.Pointer:
		s.walk(v.Elem())
	case reflect.Slice:
		for i := range v.Len() {
			s.walk(v.Index(i))
		}
	case reflect.Struct:
		if v.Type() != reflect.TypeFor[time.Time]() {
			s.fields(v)
		}
	}
}

func (s *sampler) fields(v reflect.Value) {
	labels := prometheus.Labels{}
	for field, value := range v.Fields() {
		if slices.Contains(labelFields, jsonName(field)) {
			labels[jsonName(field)] = value.String()
		}
	}
	subject := strings.ToLower(wordStart.ReplaceAllString(v.Type().Name(), "${1}_$2"))
	for field, value := range v.Fields() {
		key := jsonName(field)
		name, help := subject+"_"+key, fmt.Sprintf("The field %s of a %s in `status --json`.", key, subject)
		switch value = reflect.Indirect(value); {
		case !value.IsValid():
		case value.CanInt():
			s.add(name, help, labels, float64(value.Int()))
		case value.CanFloat():
			s.add(name, help, labels, value.Float())
		case value.Kind() == reflect.Bool:
			s.add(name, help, labels, number(value.Bool()))
		case value.Kind() == reflect.String && slices.Contains(stateFields, key):
			withState := maps.Clone(labels)
			withState[key] = value.String()
			s.add(name, help, withState, 1)
		case value.Type() == reflect.TypeFor[time.Time]() && !value.IsZero():
			s.add(name+"_timestamp_seconds", help, labels, float64(value.Interface().(time.Time).UnixMilli())/1000)
		default:
			s.walk(value)
		}
	}
}

// add keeps the first of two series that are alike, as two stations with one name would give.
func (s *sampler) add(name, help string, labels prometheus.Labels, value float64) {
	for key, text := range labels {
		labels[key] = strings.ToValidUTF8(text, "\uFFFD")
	}
	if key := fmt.Sprint(name, labels); !s.seen[key] {
		s.seen[key] = true
		s.samples = append(s.samples, sample{prefix + name, help, labels, value})
	}
}

func jsonName(field reflect.StructField) string {
	name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
	return name
}

func number(on bool) float64 {
	if on {
		return 1
	}
	return 0
}

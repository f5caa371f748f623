package chart

import (
	"regexp"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	kjson "sigs.k8s.io/json"

	"github.com/nodecfg/nodecfg/internal/check/chart/render"
	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/knowledge/shape"
)

const (
	ruleInvalid      = "workload-invalid"
	ruleUnknownField = "workload-unknown-field"
)

var (
	quantityPath = regexp.MustCompile(`(^|\.)(resources\.(limits|requests)|overhead)\.|\.(emptyDir\.sizeLimit|resourceFieldRef\.divisor)$`)
	indexes      = strings.NewReplacer("[", ".", "]", "")
	podType      = sync.OnceValue(shape.Of[corev1.PodSpec])
)

// decode reads the pod as the API server would.
func (r *release) decode(w *workload, pod *corev1.PodSpec) diag.List {
	invalid := func(reason string) diag.Diagnostic {
		return diag.Errorf(ruleInvalid, "the API server would refuse the pod of %s: %s", w.Title(), reason).Helpf("mend that field")
	}
	// Quantities come first: the decoder names no field for them, and takes minutes over a huge one.
	for _, s := range scalars(w.spec, nil) {
		if !quantityPath.MatchString(dotted(s.path)) {
			continue
		}
		if _, err := shape.ParseQuantity(strings.TrimSpace(s.node.Text)); err != nil {
			return diag.List{invalid("`" + s.node.Text + "` is not a quantity").At(s.node).Helpf("write one such as `512Mi` or `500m`")}
		}
	}
	unknown, err := kjson.UnmarshalStrict(w.spec.AppendJSON(nil), pod, kjson.DisallowUnknownFields)
	if err != nil {
		return diag.List{invalid(render.PlainWords(err.Error())).At(w.spec)}
	}
	var found diag.List
	for _, refused := range refusalsOf(w.spec) {
		found.Add(invalid(refused.reason).At(refused.at).Helpf("%s", refused.help))
	}
	for _, fault := range unknown {
		named, ok := fault.(kjson.FieldError) //nolint:errorlint // documented as the type of each strict error
		if !ok {
			continue
		}
		field := w.fields[indexes.Replace(named.FieldPath())]
		// A stray field of the chart's own is not the spec's to mend.
		if field.node == nil || r.written(field) == nil {
			continue
		}
		d := diag.Errorf(ruleUnknownField, "`%s` is no field of `%s` in the pod of %s, so it is refused or dropped",
			field.key(), dotted(append([]string{"spec"}, field.path[:len(field.path)-1]...)), w.Title()).At(field.node).
			Helpf("remove it").Suggest(field.key(), podFields(field.path[:len(field.path)-1]))
		if r.cluster.Version.Newer() {
			d.Severity = diag.Warning
		}
		found.Add(d)
	}
	return found
}

// podFields returns the names of the fields at a path in a pod's spec.
func podFields(path []string) []string {
	if t := podType().At(path...); t != nil {
		return t.FieldNames()
	}
	return nil
}

package chart

import (
	"cmp"
	"fmt"
	"regexp"

	"github.com/nodecfg/nodecfg/internal/check/constraint"
	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/encode"
	"github.com/nodecfg/nodecfg/internal/data/tree"
)

// wrapped matches a file that has its constraints under `values`, where they can depend on `os` beside it.
var wrapped = regexp.MustCompile(`(?m)^values[?!]?:`)

// userConstraints holds values against the CUE file that the entry's `schema` names.
func (r *release) userConstraints(values *tree.Node) diag.List {
	entry := r.Entry.Get("schema")
	if !entry.IsScalar() || values == nil {
		return nil
	}
	file, found := constraint.Open(r.cluster.Named, entry)
	if file == nil {
		return found
	}
	values = tree.Merge(nil, values) // a null stands for no value
	subject, depth := values, 0
	if wrapped.MatchString(file.Text) && values.Get("values") == nil {
		subject, depth = tree.NewMap(nil, tree.F("values", values), tree.F("os", text(string(r.OS)))), 1
	}
	outcome, faults := file.Check("", subject)
	if found.Add(faults...); len(faults)+len(outcome.Fields)+len(outcome.Violations) == 0 {
		found.Add(diag.Errorf("chart-constraint-invalid",
			"the schema `%s` constrains no value, so it checks nothing", entry.Text).
			At(entry).
			Helpf("constrain a value at the file's top level, as in `replicas?: <=3`, or embed a definition there"))
	}
	for _, violation := range outcome.Violations {
		path := violation.Path[min(depth, len(violation.Path)):]
		// Without the chart, a value that the spec lacks may have a default.
		if value := values.Get(path...); value != nil || r.chart != nil {
			found.Add(r.violated(violation, path, value))
		}
	}
	return found
}

func (r *release) violated(violation constraint.Violation, path []string, value *tree.Node) diag.Diagnostic {
	where := r.Entry.Get("schema").Text
	if violation.Origin != nil {
		where += fmt.Sprintf(":%d", violation.Origin.Value.Line)
	}
	state, help := "not set", "set it under `"+r.valuesPath()+"`, or change the schema"
	switch {
	case value != nil && r.Values.Get(path...) == nil:
		state = "`" + encode.Flow(value) + "` (the chart's default)"
		help = "override it under `" + r.valuesPath() + "`, where `null` removes it, or change the schema"
	case value != nil:
		state, help = "`"+encode.Flow(value)+"`", "change it, or the schema"
	}
	if violation.Reason != "" {
		help += "; the schema says: " + violation.Reason
	}
	d := diag.Errorf("chart-constraint-violated", "`%s` is %s, but by the schema (%s) it must %s",
		cmp.Or(dotted(path), "values"), state, where, violation.Demand)
	return r.at(d, path).Helpf("%s", help).Relate(violation.Origin, "the schema's constraint")
}

package main

import (
	"maps"
	"slices"
	"strings"

	"github.com/nodecfg/nodecfg/schema/gen/internal/gosrc"
	"github.com/nodecfg/nodecfg/schema/gen/internal/interp"
)

var components = []string{"kubelet", "kube-proxy", "kube-apiserver", "kube-controller-manager", "kube-scheduler"}

// nodeComponents are built for Windows too.
var nodeComponents = components[:2]

// cliFlag is a component's flag in one minor.
type cliFlag struct {
	Type string `json:"type"`
	// Field is the KubeletConfiguration field that the flag sets.
	Field      string `json:"field,omitempty"`
	OS         string `json:"os,omitempty"`
	Deprecated bool   `json:"deprecated,omitempty"`
}

// readFlags runs a component's main function up to where it would parse its command line.
func readFlags(p *program, component string) map[string]cliFlag {
	config := interp.NewStruct(need(p.tree, "k8s.io/kubernetes/pkg/kubelet/apis/config.KubeletConfiguration"))
	p.models[commands+"kubelet/app/options.NewKubeletConfiguration"] = returns(interp.Tuple{config, interp.Nil{}})
	p.call(commands + component + ".main")

	fields := map[*interp.Cell]string{}
	fieldPaths(config.Value, need(p.tree, kubeletConfig), nil, fields)
	all := map[string]cliFlag{}
	for name, flag := range p.flags.complete().flags {
		value := p.Member(flag, "Value")
		typeName := interp.Text(interp.Call(p.Member(value, "Type")))
		if typeName == "" {
			panic(upstreamError("cannot work out the type of " + component + " --" + name))
		}
		all[name] = cliFlag{
			Type:       typeName,
			Field:      boundField(value, fields),
			Deprecated: p.Member(flag, "Deprecated") != "",
		}
	}
	return all
}

// fieldPaths names each cell of the kubelet's internal configuration by its JSON path in the public type,
// whose Go fields have the same names.
func fieldPaths(value interp.Value, public *gosrc.Decl, path []string, paths map[*interp.Cell]string) {
	internal, ok := value.(*interp.Struct)
	if !ok {
		return
	}
	fields, _ := public.Fields()
	for _, field := range fields {
		cell := internal.Cells[field.Name]
		if cell == nil {
			continue
		}
		inner := path
		if key := field.Key("json"); key != "" && customTypes[public.ID()] == "" {
			inner = append(slices.Clip(path), key)
		}
		paths[cell] = strings.Join(inner, ".")
		fieldPaths(cell.Value, field.TypeDecl(), inner, paths)
	}
}

// boundField returns the field that a flag's value points into, or "".
func boundField(value interp.Value, fields map[*interp.Cell]string) string {
	switch value := value.(type) {
	case flagValue:
		return boundField(value.target, fields)
	case *interp.Cell:
		if field, ok := fields[value]; ok {
			return field
		}
		return boundField(value.Value, fields)
	case *interp.Struct:
		for _, name := range slices.Sorted(maps.Keys(value.Cells)) {
			if field := boundField(value.Cells[name], fields); field != "" {
				return field
			}
		}
	}
	return ""
}

// mergeFlags joins the flags of a component's two builds.
func mergeFlags(linux, windows map[string]cliFlag) map[string]cliFlag {
	all := map[string]cliFlag{}
	for name, flag := range windows {
		flag.OS = "windows"
		all[name] = flag
	}
	for name, flag := range linux {
		if _, both := windows[name]; !both {
			flag.OS = "linux"
		}
		all[name] = flag
	}
	return all
}

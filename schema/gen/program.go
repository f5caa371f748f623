package main

import (
	"crypto/tls"
	"fmt"
	"maps"
	"net"
	"path"
	"strings"
	"time"

	"github.com/nodecfg/nodecfg/schema/gen/internal/gosrc"
	"github.com/nodecfg/nodecfg/schema/gen/internal/interp"
)

// program is one Kubernetes binary, interpreted, with our models in place of the libraries that we observe.
type program struct {
	*interp.Machine
	tree   *gosrc.Tree
	models map[string]interp.Value
	gates  *gateSet
	flags  *flagLibrary
}

// load runs the init functions that register feature gates in a binary, such as "kubelet".
func load(tree *gosrc.Tree, minor int, binary string) *program {
	p := &program{tree: tree, models: standardModels()}
	p.Machine = interp.New(p.model, opaque)
	p.gates = newGateSet(p.Machine, minor)
	p.flags = newFlagLibrary(p.Machine)
	maps.Copy(p.models, p.gates.models())
	maps.Copy(p.models, p.flags.models())
	for _, pkg := range tree.Linked(commands + binary) {
		for _, name := range globalFlags[pkg] {
			p.flags.commandLine.add(p.flags.commandLine.lookup(name))
		}
		if tree.InitMentions(pkg, "FeatureGate") {
			p.Init(tree.Package(pkg))
		}
	}
	return p
}

const commands = "k8s.io/kubernetes/cmd/"

// call calls the top-level function with this ID.
func (p *program) call(id string, args ...interp.Value) interp.Value {
	return interp.Call(p.Global(need(p.tree, id)), args...)
}

func (p *program) model(id string) interp.Value {
	if value, ok := p.models[id]; ok {
		return value
	}
	if strings.HasPrefix(id, "k8s.io/utils/ptr.To") || strings.HasPrefix(id, "k8s.io/utils/pointer.") {
		return interp.Func(func(args []interp.Value) interp.Value { return &interp.Cell{Value: args[0]} })
	}
	if pkg := strings.TrimSuffix(id, path.Ext(id)); pkg == "flag" || pkg == pflag {
		return p.flags.commandLine.Member(id[len(pkg)+1:])
	}
	return nil
}

// opaque matches the packages that are not worth running, because they define no default, gate or flag.
// Their Type methods still run, because they name the type of a flag.
func opaque(function *gosrc.Decl) bool {
	importPath := function.File.Package.Path
	if function.Func.Name.Name == "Type" ||
		importPath == "k8s.io/apimachinery/pkg/util/sets" || importPath == "k8s.io/client-go/features" {
		return false
	}
	for _, prefix := range []string{"k8s.io/api/", "k8s.io/apimachinery/", "k8s.io/client-go/"} {
		if strings.HasPrefix(importPath, prefix) {
			return true
		}
	}
	return false
}

// methods is an object that consists of its members.
type methods map[string]interp.Value

func (m methods) Member(name string) interp.Value { return m[name] }

func returns(value interp.Value) interp.Func {
	return func([]interp.Value) interp.Value { return value }
}

func standardModels() map[string]interp.Value {
	return map[string]interp.Value{
		"time.Millisecond": int64(time.Millisecond),
		"time.Second":      int64(time.Second),
		"time.Minute":      int64(time.Minute),
		"time.Hour":        int64(time.Hour),
		"time.Duration": interp.Func(func(args []interp.Value) interp.Value {
			return append(args, int64(0))[0] // a conversion, or the zero value
		}),
		"fmt.Sprintf":                     interp.Func(sprintf),
		"k8s.io/utils/net.ParseIPSloppy":  interp.Func(parseIP),
		"crypto/tls.CipherSuites":         returns(suites(tls.CipherSuites())),
		"crypto/tls.InsecureCipherSuites": returns(suites(tls.InsecureCipherSuites())),
		"k8s.io/apimachinery/pkg/util/sets.StringKeySet": interp.Func(func(args []interp.Value) interp.Value {
			return keySet(args[0])
		}),
	}
}

func keySet(table interp.Value) interp.Value {
	var keys []interp.Value
	for key := range interp.Entries(table) {
		keys = append(keys, key)
	}
	return methods{
		"Insert": interp.Func(func(args []interp.Value) interp.Value { keys = append(keys, args...); return nil }),
		"List":   interp.Func(func([]interp.Value) interp.Value { return interp.NewList(keys...) }),
	}
}

func sprintf(args []interp.Value) interp.Value {
	var operands []any
	for _, arg := range args {
		switch operand := interp.Plain(arg).(type) {
		case string, int64, bool:
			operands = append(operands, operand)
		default:
			return nil
		}
	}
	return fmt.Sprintf(interp.Text(args[0]), operands[1:]...)
}

func parseIP(args []interp.Value) interp.Value {
	if net.ParseIP(interp.Text(args[0])).To4() == nil {
		return nil
	}
	return methods{"To4": returns(args[0])}
}

func suites(all []*tls.CipherSuite) interp.Value {
	var records []interp.Value
	for _, suite := range all {
		records = append(records, methods{"Name": suite.Name})
	}
	return interp.NewList(records...)
}

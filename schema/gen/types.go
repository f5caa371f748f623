package main

import (
	"fmt"
	"go/ast"
	"strings"

	"github.com/nodecfg/nodecfg/schema/gen/internal/gosrc"
)

// typeSet holds the struct types of one API in one minor, by CUE name.
type typeSet map[string][]typeField

type typeField struct {
	key, cueType       string
	pointer, keepEmpty bool
}

// customTypes gives the CUE for the Go types that decode themselves.
var customTypes = map[string]string{
	"time.Duration": "int64",
	"k8s.io/apimachinery/pkg/apis/meta/v1.Duration":                                 "#Duration",
	"k8s.io/apimachinery/pkg/apis/meta/v1.Time":                                     "#Time",
	"k8s.io/apimachinery/pkg/api/resource.Quantity":                                 "#Quantity",
	"k8s.io/apimachinery/pkg/api/resource.QuantityValue":                            "#Quantity",
	"k8s.io/component-base/logs/api/v1.TimeOrMetaDuration":                          "#Duration | int64",
	kubeadmAPIs + "/v1beta2.BootstrapTokenString":                                   "string",
	"k8s.io/kubernetes/cmd/kubeadm/app/apis/bootstraptoken/v1.BootstrapTokenString": "string",
}

var basicTypes = map[string]string{
	"bool": "bool", "string": "string", "float32": "number", "float64": "number", "any": "_",
	"int": "int64", "int8": "int8", "int16": "int16", "int32": "int32", "int64": "int64",
	"uint": "uint64", "uint8": "uint8", "uint16": "uint16", "uint32": "uint32", "uint64": "uint64",
}

// typeReader turns Go types into CUE definitions whose names start with prefix.
type typeReader struct {
	prefix, encoding string
	types            typeSet
	owners           map[string]*gosrc.Decl
}

// readTypes returns the roots and every struct type that they reach.
func readTypes(tree *gosrc.Tree, prefix, encoding string, roots ...string) typeSet {
	reader := typeReader{prefix, encoding, typeSet{}, map[string]*gosrc.Decl{}}
	for _, root := range roots {
		reader.named(need(tree, root))
	}
	return reader.types
}

func (r typeReader) cueType(file *gosrc.File, expr ast.Expr) string {
	if custom, ok := customTypes[file.ID(expr)]; ok {
		return custom
	}
	if decl := file.Resolve(expr); decl != nil {
		return r.named(decl)
	}
	switch expr := expr.(type) {
	case *ast.StarExpr:
		return r.cueType(file, expr.X)
	case *ast.ArrayType:
		return "[..." + r.cueType(file, expr.Elt) + "]"
	case *ast.MapType:
		return "{[string]: " + r.cueType(file, expr.Value) + "}"
	case *ast.Ident:
		if basic, ok := basicTypes[expr.Name]; ok {
			return basic
		}
	}
	panic(unreadable(file, expr, "has no CUE type"))
}

func (r typeReader) named(decl *gosrc.Decl) string {
	if decl.File.Package.Decls[decl.Name+".UnmarshalJSON"] != nil {
		panic(upstreamError(decl.ID() + " decodes itself: add it to customTypes"))
	}
	if _, isStruct := decl.Fields(); !isStruct {
		return r.cueType(decl.File, decl.Type)
	}
	name := "#" + r.prefix + strings.TrimPrefix(decl.Name, r.prefix)
	switch owner := r.owners[name]; owner {
	case nil:
		r.owners[name] = decl
		r.types[name] = r.fields(decl)
	case decl:
	default:
		panic(upstreamError(fmt.Sprintf("%s and %s would both be %s", owner.ID(), decl.ID(), name)))
	}
	return name
}

func (r typeReader) fields(decl *gosrc.Decl) []typeField {
	var all []typeField
	fields, _ := decl.Fields()
	for _, field := range fields {
		switch key := field.Key(r.encoding); {
		case key == "-" || field.Name == "TypeMeta":
		case key == "":
			all = append(all, r.fields(field.TypeDecl())...)
		default:
			cueType := r.cueType(field.File, field.Type)
			all = append(all, typeField{key, cueType, field.Pointer(), !field.OmitsEmpty(r.encoding)})
		}
	}
	return all
}

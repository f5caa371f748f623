package render

import (
	"bytes"
	"encoding/json"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"helm.sh/helm/v4/pkg/chart/common"
	helmchart "helm.sh/helm/v4/pkg/chart/v2"
)

// Question is what a template asks about the cluster: whether it serves an API, or has an object.
type Question struct {
	API                   string
	Kind, Namespace, Name string
}

// String names what is asked for, as a message would.
func (q Question) String() string {
	switch {
	case q.API != "":
		return "the API `" + q.API + "`"
	case q.Name == "":
		return "some " + q.Kind
	}
	return "the " + q.Kind + " `" + path.Join(q.Namespace, q.Name) + "`"
}

// Serves reports whether a list in the form of [Release.APIs] has an entry.
func Serves(apis []string, api string) bool {
	return slices.Contains(apis, api) || slices.Contains(apis, path.Dir(api)+"/*")
}

// pretended is the cluster of one render. It records what the templates ask.
type pretended struct {
	apis           apiList
	assumed, asked []Question
	// texts has every word of the chart as a key, so that an assumed object has whatever entry a template wants.
	texts func() map[string]any
}

// apiList must be a list, since templates also range over it. So Has finds its cluster by the list's address.
type apiList []string

var pretending sync.Map

// Has is what a template calls as .Capabilities.APIVersions.Has.
func (l apiList) Has(api string) bool {
	if cluster, known := pretending.Load(&l[0]); known {
		cluster.(*pretended).ask(Question{API: api})
	}
	return Serves(l, api)
}

var keyLike = regexp.MustCompile(`[\w./-]+`)

func pretend(chart *helmchart.Chart, values []byte, apis []string, assumed []Question) *pretended {
	apis = append(apis, "v1")
	for _, question := range assumed {
		if question.API != "" {
			apis = append(apis, question.API)
		}
	}
	p := &pretended{apis: slices.Compact(slices.Sorted(slices.Values(apis))), assumed: assumed}
	p.texts = sync.OnceValue(func() map[string]any {
		texts := map[string]any{}
		for _, word := range keyLike.FindAllString(string(textOf(chart))+string(values), -1) {
			for _, key := range append(strings.Split(word, "."), word) {
				texts[key] = encodedPlaceholder
			}
		}
		return texts
	})
	pretending.Store(&p.apis[0], p)
	return p
}

func textOf(chart *helmchart.Chart) []byte {
	text, _ := json.Marshal(chart.Values)
	for _, file := range chart.Templates {
		text = append(append(text, ' '), file.Data...)
	}
	for _, sub := range chart.Dependencies() {
		text = append(text, textOf(sub)...)
	}
	return text
}

func (p *pretended) forget() { pretending.Delete(&p.apis[0]) }

func (p *pretended) ask(question Question) {
	const most = 1000
	if len(p.asked) < most && !slices.Contains(p.asked, question) {
		p.asked = append(p.asked, question)
	}
}

// recordingCapabilities is Helm's own type, but for the list of APIs.
type recordingCapabilities struct {
	*common.Capabilities
	APIVersions apiList
}

func (p *pretended) capabilities(helms *common.Capabilities) *recordingCapabilities {
	helms.APIVersions = common.VersionSet(p.apis)
	return &recordingCapabilities{helms, p.apis}
}

func (p *pretended) lookup(apiVersion, kind, namespace, name string) map[string]any {
	question := Question{Kind: kind, Namespace: namespace, Name: name}
	if p.ask(question); !slices.Contains(p.assumed, question) {
		return map[string]any{}
	}
	texts := p.texts()
	object := map[string]any{
		"apiVersion": apiVersion, "kind": kind, "data": texts, "spec": texts, "status": texts,
		"metadata": map[string]any{
			"name": name, "namespace": namespace, "uid": placeholder, "labels": texts, "annotations": texts,
		},
	}
	if name == "" {
		return map[string]any{"apiVersion": apiVersion, "kind": kind + "List", "items": []any{object}}
	}
	return object
}

// apisOf returns the APIs that objects add to a cluster.
func apisOf(objects []Object) (apis []string) {
	for _, object := range objects {
		var definition struct {
			Spec struct {
				Group, Version string
				Names          struct{ Kind string }
				Versions       []struct {
					Name   string
					Served bool
				}
			}
		}
		if object.Kind != "CustomResourceDefinition" && object.Kind != "APIService" ||
			json.Unmarshal(object.JSON, &definition) != nil {
			continue
		}
		spec := definition.Spec
		if api := spec.Group + "/" + spec.Version; object.Kind == "APIService" {
			apis = append(apis, api, api+"/*")
		}
		for _, version := range spec.Versions {
			if api := spec.Group + "/" + version.Name; version.Served {
				apis = append(apis, api, api+"/"+spec.Names.Kind)
			}
		}
	}
	return apis
}

// apisOfFile is apisOf for a file of a crds folder. It leaves the schemas unparsed, since they run to megabytes.
func apisOfFile(data []byte) []string {
	var kept []byte
	schemaDepth := -1
	for line := range bytes.Lines(data) {
		text := bytes.TrimSpace(line)
		depth := len(line) - len(bytes.TrimLeft(line, " "))
		if schemaDepth >= 0 && (depth > schemaDepth || len(text) == 0 || text[0] == '#') {
			continue
		}
		if schemaDepth = -1; string(text) == "openAPIV3Schema:" {
			schemaDepth = depth
		}
		kept = append(kept, line...)
	}
	objects, _ := split("", string(kept))
	return apisOf(objects)
}

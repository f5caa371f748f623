package render

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	"helm.sh/helm/v4/pkg/chart/common/util"
	helmchart "helm.sh/helm/v4/pkg/chart/v2"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"sigs.k8s.io/yaml"

	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/tree"
)

// Release is what a chart is rendered for.
type Release struct {
	Name, Namespace string
	Version         kube.Version
	Values          *tree.Node
	// APIs is what the cluster serves: GROUP/VERSION, and GROUP/VERSION/KIND, where KIND may be a star.
	APIs []string
	// Assumed are the questions that get a yes, although the cluster is not known to have what they ask for.
	Assumed []Question
}

// Result is a rendered release. It is shared, and must not be changed.
type Result struct {
	// Values is what the templates got: the release's values over the chart's. It is nil if they do not merge.
	Values *tree.Node
	// Violations are the faults that the charts' values.schema.json files find.
	Violations []Violation
	// Unchecked says which schemas could not be followed to the end.
	Unchecked []string
	// Objects includes hooks, and is in order of template. It is nil after a failure.
	Objects []Object
	Failure *Failure
	// Asked holds what the templates asked about the cluster, in order.
	Asked []Question
	// EarlyAPIs come with the crds folders, which Helm installs before it renders. LateAPIs come with Objects.
	EarlyAPIs, LateAPIs []string
}

// Object is one rendered Kubernetes object.
type Object struct {
	// Template is the file's path in the chart, such as templates/job.yaml or charts/db/templates/job.yaml.
	Template                string
	APIVersion, Group, Kind string
	Namespace, Name, Hook   string
	JSON                    json.RawMessage
}

// Title names the object as a message would.
func (o Object) Title() string {
	if o.Hook != "" {
		return "hook " + o.Kind + " `" + o.Name + "`"
	}
	return o.Kind + " `" + o.Name + "`"
}

// Supports reports whether Helm would install the chart on this version.
func (c *Chart) Supports(version kube.Version) bool {
	return c.KubeVersion == "" || chartutil.IsCompatibleRange(c.KubeVersion, capabilities(version).KubeVersion.String())
}

func capabilities(version kube.Version) *common.Capabilities {
	caps := common.DefaultCapabilities.Copy()
	text := fmt.Sprintf("v1.%d.%d%s", version.Minor, version.Patch, version.Suffix)
	if parsed, err := common.ParseKubeVersion(text); err == nil {
		caps.KubeVersion = *parsed
	}
	return caps
}

// Render renders a first install, as Helm would on a cluster that holds nothing but its APIs.
func (c *Chart) Render(release Release) *Result {
	release.Namespace = cmp.Or(release.Namespace, "default")
	values := release.Values.AppendJSON(nil)
	key := fmt.Sprintf("%q %q %v %q %q %s",
		release.Name, release.Namespace, release.Version, release.APIs, release.Assumed, values)
	return c.renders.get(key, func() *Result { return c.renderInWorker(release, values) })
}

// render runs in a worker.
func (c *parsed) render(release Release, valuesJSON []byte) answer {
	if c.guarded == nil {
		c.guarded = clone(c.plain)
		guardAll(c.guarded)
	}
	chart := clone(c.guarded)
	top, err := prepare(chart, release, valuesJSON)
	if err != nil {
		return answer{Result: Result{Failure: &Failure{Reason: PlainWords(err.Error())}}}
	}
	merged := top["Values"].(common.Values)
	rendered := answer{Values: toJSON(merged)} // before the templates, which may change them
	result := &rendered.Result
	c.validate(chart, merged, nil, result)

	for _, crd := range chart.CRDObjects() {
		result.EarlyAPIs = append(result.EarlyAPIs, apisOfFile(crd.File.Data)...)
	}
	cluster := pretend(chart, valuesJSON, slices.Concat(release.APIs, result.EarlyAPIs), release.Assumed)
	defer cluster.forget()
	top["Capabilities"] = cluster.capabilities(capabilities(release.Version))
	box := newSandbox(release.Name, cluster)
	files, err := box.render(chart, top)
	if result.Asked = cluster.asked; err != nil {
		result.Failure = explain(err, box)
		return rendered
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if strings.HasSuffix(name, "NOTES.txt") {
			continue
		}
		objects, err := split(inChart(name), files[name])
		if err != nil {
			result.Objects = nil
			problem := "its output is not a valid manifest: " + PlainWords(err.Error())
			result.Failure = &Failure{File: inChart(name), Reason: problem, Progress: len(box.entered) + 1}
			break
		}
		result.Objects = append(result.Objects, objects...)
	}
	result.LateAPIs = apisOf(result.Objects)
	return rendered
}

func prepare(chart *helmchart.Chart, release Release, valuesJSON []byte) (common.Values, error) {
	values := map[string]any{}
	if err := json.Unmarshal(valuesJSON, &values); err != nil {
		return nil, err
	}
	if err := chartutil.ProcessDependencies(chart, values); err != nil {
		return nil, err
	}
	options := common.ReleaseOptions{Name: release.Name, Namespace: release.Namespace, Revision: 1, IsInstall: true}
	// Helm's own schema check follows references over HTTP.
	return util.ToRenderValuesWithSchemaValidation(chart, values, options, capabilities(release.Version), true)
}

// inChart drops the chart's name, which Helm puts before each template's path.
func inChart(name string) string { return name[strings.Index(name, "/")+1:] }

// separator is as lenient as Helm, which splits wherever a line starts with three dashes.
var separator = regexp.MustCompile(`(?m)^---[ \t]*`)

func split(template, text string) ([]Object, error) {
	var objects []Object
	for _, document := range separator.Split(text, -1) {
		if strings.TrimSpace(document) == "" {
			continue
		}
		data, err := yaml.YAMLToJSON([]byte(strings.TrimLeft(document, " \t\r\n") + "\n")) // as Helm joins them again
		if err == nil {
			objects, err = appendObjects(objects, template, data)
		}
		if err != nil {
			return nil, err
		}
	}
	return objects, nil
}

func appendObjects(objects []Object, template string, data json.RawMessage) ([]Object, error) {
	var head struct {
		APIVersion, Kind string
		Metadata         struct {
			Name, GenerateName, Namespace string
			Annotations                   map[string]string
		}
		Items json.RawMessage
	}
	if err := json.Unmarshal(data, &head); err != nil {
		return nil, err
	}
	var items []json.RawMessage
	if strings.HasSuffix(head.Kind, "List") && json.Unmarshal(head.Items, &items) == nil {
		for _, item := range items {
			var err error
			if objects, err = appendObjects(objects, template, item); err != nil {
				return nil, err
			}
		}
		return objects, nil
	}
	if head.Kind == "" {
		return objects, nil
	}
	return append(objects, Object{
		Template: template, APIVersion: head.APIVersion, Kind: head.Kind,
		Group:     head.APIVersion[:max(strings.Index(head.APIVersion, "/"), 0)],
		Namespace: head.Metadata.Namespace, Name: cmp.Or(head.Metadata.Name, head.Metadata.GenerateName),
		Hook: head.Metadata.Annotations["helm.sh/hook"], JSON: data,
	}), nil
}

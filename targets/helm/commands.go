package helm

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/encode"
	"github.com/nodecfg/nodecfg/internal/spec/cluster"
)

const specVariable = "SPEC_DIR"

var (
	absolute    = regexp.MustCompile(`^([A-Za-z]:)?[/\\]`)
	notVariable = regexp.MustCompile(`[^A-Z0-9]`)
)

// Variable is a shell variable that the operator sets before running the commands.
type Variable struct {
	Name string
	// Meaning completes "set NAME to …", in Markdown.
	Meaning string
}

// Commands returns one shell line for each release, to run in the cluster's folder, and the variables that they use.
// A variable stands for each place that depends on the machine or on where the output is.
func Commands(c *cluster.Cluster) (lines []string, variables []Variable) {
	for _, release := range Releases(c) {
		variable, below := chartLocation(release)
		if !slices.Contains(variables, variable) {
			variables = append(variables, variable)
		}
		line := "helm upgrade --install " + encode.Shell(release.Name) + ` "${` + variable.Name + `:?}"` + below
		if release.Namespace != "" {
			line += " --namespace " + encode.Shell(release.Namespace) + " --create-namespace"
		}
		// Given an empty values file, Helm would otherwise keep the values of the release before.
		lines = append(lines, line+" --reset-values --values "+encode.Shell(release.File()))
	}
	return lines, variables
}

// chartLocation returns the variable that the chart's path starts with, and the rest of that path, quoted.
func chartLocation(release Release) (Variable, string) {
	if release.Chart == "" || absolute.MatchString(release.Chart) {
		name := "CHART_" + notVariable.ReplaceAllString(strings.ToUpper(release.Key), "_")
		return Variable{name, "the chart's folder, archive or repository reference"}, ""
	}
	below := path.Clean(strings.ReplaceAll(release.Chart, `\`, "/"))
	return Variable{specVariable, "the folder that holds the spec"}, encode.Shell("/" + below)
}

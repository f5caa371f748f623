package report

import (
	"net/url"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/diag"
)

const sarifSchema = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"

// The part of SARIF 2.1.0 that nodecfg writes.
type (
	sarifLog struct {
		Schema  string     `json:"$schema"`
		Version string     `json:"version"`
		Runs    []sarifRun `json:"runs"`
	}
	sarifRun struct {
		Tool struct {
			Driver sarifDriver `json:"driver"`
		} `json:"tool"`
		ColumnKind string        `json:"columnKind"`
		Results    []sarifResult `json:"results"`
	}
	sarifDriver struct {
		Name    string      `json:"name"`
		Version string      `json:"version,omitempty"`
		Rules   []sarifRule `json:"rules"`
	}
	sarifRule struct {
		ID               string    `json:"id"`
		ShortDescription sarifText `json:"shortDescription,omitzero"`
		HelpURI          string    `json:"helpUri,omitempty"`
	}
	sarifText struct {
		Text string `json:"text"`
	}
	sarifResult struct {
		RuleID    string          `json:"ruleId"`
		RuleIndex int             `json:"ruleIndex"`
		Level     diag.Severity   `json:"level"`
		Message   sarifText       `json:"message"`
		Locations []sarifLocation `json:"locations,omitempty"`
	}
	sarifLocation struct {
		Physical struct {
			Artifact sarifArtifact `json:"artifactLocation"`
			Region   sarifRegion   `json:"region,omitzero"`
		} `json:"physicalLocation"`
		Logical []sarifLogical `json:"logicalLocations,omitempty"`
	}
	sarifArtifact struct {
		URI  string `json:"uri"`
		Base string `json:"uriBaseId,omitempty"`
	}
	sarifRegion struct {
		StartLine   int `json:"startLine"`
		StartColumn int `json:"startColumn"`
		EndColumn   int `json:"endColumn"`
	}
	sarifLogical struct {
		Name string `json:"fullyQualifiedName"`
	}
)

// In a SARIF message a single brace starts a placeholder.
var escapeBraces = strings.NewReplacer("{", "{{", "}", "}}")

func newSARIF(found diag.List, options Options) sarifLog {
	run := sarifRun{ColumnKind: "unicodeCodePoints", Results: []sarifResult{}}
	driver := sarifDriver{Name: "nodecfg", Version: options.Version, Rules: []sarifRule{}}
	indexes := map[string]int{}
	for _, d := range found {
		if _, listed := indexes[d.Rule]; !listed {
			indexes[d.Rule] = len(driver.Rules)
			driver.Rules = append(driver.Rules, options.sarifRule(d.Rule))
		}
		run.Results = append(run.Results, sarifResult{
			RuleID: d.Rule, RuleIndex: indexes[d.Rule], Level: d.Severity,
			Message:   sarifText{escapeBraces.Replace(FullMessage(d))},
			Locations: options.sarifLocations(d),
		})
	}
	run.Tool.Driver = driver
	return sarifLog{Schema: sarifSchema, Version: "2.1.0", Runs: []sarifRun{run}}
}

func (o Options) sarifRule(id string) sarifRule {
	if o.Describe == nil {
		return sarifRule{ID: id}
	}
	summary, link := o.Describe(id)
	if parsed, err := url.Parse(link); err != nil || !parsed.IsAbs() {
		link = ""
	}
	return sarifRule{ID: id, ShortDescription: sarifText{escapeBraces.Replace(summary)}, HelpURI: link}
}

func (o Options) sarifLocations(d diag.Diagnostic) []sarifLocation {
	if d.File == "" {
		return nil
	}
	var at sarifLocation
	if path, inside := o.repositoryPath(d.File); inside {
		at.Physical.Artifact = sarifArtifact{URI: (&url.URL{Path: path}).String(), Base: "%SRCROOT%"}
	} else {
		at.Physical.Artifact.URI = (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(path, "/")}).String()
	}
	if column := max(d.Column, 1); d.Line > 0 {
		at.Physical.Region = sarifRegion{StartLine: d.Line, StartColumn: column, EndColumn: column + max(d.Width, 1)}
	}
	if d.Path != "" {
		at.Logical = []sarifLogical{{d.Path}}
	}
	return []sarifLocation{at}
}

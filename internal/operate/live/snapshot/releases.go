package snapshot

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/base64"
	"encoding/json"
	"io"
	"strconv"

	"github.com/nodecfg/nodecfg/internal/data/tree"
)

// Release is the latest revision of a Helm release.
type Release struct {
	Chart, Version string
	// Status is Helm's word, such as deployed, failed or pending-upgrade.
	Status string
	// Values are those that were given to Helm, without the chart's defaults. They may hold secrets.
	Values *tree.Node
}

type secretObject struct {
	Metadata metadata
	Data     struct{ Release []byte }
}

// ReadRelease reads a release from the Secret that Helm keeps it in. It asks for no other Secret.
func (c *Client) ReadRelease(ctx context.Context, namespace, name string) (*Release, *Failure) {
	var record []byte
	latest := -1
	secrets := request{path: []string{"api", "v1", "namespaces", namespace, "secrets"}, right: "list secrets"}
	failed := list(ctx, c, secrets, "owner=helm,name="+name+",status!=superseded", func(secret *secretObject) {
		labels := secret.Metadata.Labels
		if revision, _ := strconv.Atoi(labels["version"]); labels["name"] == name && revision > latest {
			record, latest = secret.Data.Release, revision
		}
	})
	switch {
	case failed != nil:
		return nil, failed
	case latest < 0:
		return nil, &Failure{Cause: Absent}
	}
	release, err := decodeRelease(record, named("release", name))
	if err != nil {
		return nil, &Failure{Detail: "its Secret is not in Helm's format"}
	}
	return release, nil
}

// decodeRelease undoes Helm's encoding: JSON, gzip, base64. Helm's own decoder is not exported, and the package
// around it would bring in its SQL drivers.
func decodeRelease(record []byte, origin *tree.Origin) (*Release, error) {
	text, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, bytes.NewReader(record)))
	if err != nil {
		return nil, err
	}
	var stored struct {
		Info  struct{ Status string }
		Chart struct {
			Metadata struct{ Name, Version string }
		}
		Config json.RawMessage
	}
	if err := json.NewDecoder(io.LimitReader(text, maxAnswer)).Decode(&stored); err != nil {
		return nil, err
	}
	values, _ := tree.FromJSON(stored.Config, origin) // a release without values has no such field
	chart := stored.Chart.Metadata
	return &Release{Chart: chart.Name, Version: chart.Version, Status: stored.Info.Status, Values: values}, nil
}

package cli

import (
	"github.com/spf13/cobra"

	"github.com/nodecfg/nodecfg/internal/editor/jsonschema"
	"github.com/nodecfg/nodecfg/internal/spec/build"
)

func newSchema() *cobra.Command {
	var kubernetes string
	cmd := &cobra.Command{
		Use:   "schema",
		Short: "Print the spec's JSON Schema, for editors",
		Long: `Print the spec's JSON Schema, for editors.

With --kubernetes, a cluster of that minor is offered, and held to, the minor's own fields and feature gates.`,
		Example: "  nodecfg schema --kubernetes 1.34 > nodecfg.schema.json",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			var request build.Request
			if err := request.SetPlatform(kubernetes, ""); err != nil {
				return err
			}
			schema, err := jsonschema.Generate(request.Kubernetes)
			if err == nil {
				_, err = cmd.OutOrStdout().Write(schema)
			}
			return err
		},
	}
	cmd.Flags().StringVar(&kubernetes, "kubernetes", "", "the `version` to narrow the schema to (default: every minor)")
	return cmd
}

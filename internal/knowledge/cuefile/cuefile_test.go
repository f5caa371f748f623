package cuefile

import (
	"testing"

	"cuelang.org/go/cue/parser"

	"github.com/nodecfg/nodecfg/internal/data/tree"
)

func TestLiteralAndExpr(t *testing.T) {
	for text, want := range map[string]string{
		`null`:                      `null`,
		`[true, false]`:             `[true,false]`,
		`[1_000, -2, 0.50, -1e3]`:   `[1000,-2,0.50,-1e3]`,
		`["a\n\"b\"", #"C:\k"#]`:    `["a\n\"b\"","C:\\k"]`,
		`{z: a: [], "x.y": {}}`:     `{"z":{"a":[]},"x.y":{}}`,
		`{"_hidden": 1, "#def": 2}`: `{"_hidden":1,"#def":2}`,
	} {
		expr, err := parser.ParseExpr("test", text)
		if err != nil {
			t.Fatal(err)
		}
		node := Literal(expr, nil)
		if got := node.String(); got != want {
			t.Errorf("Literal(%s) = %s, want %s", text, got, want)
		}
		if back := Literal(Expr(node), nil); !tree.Equal(back, node) {
			t.Errorf("Expr turned %s into %s", node, back)
		}
	}
}

func TestLiteralPanicsOnWhatNeedsEvaluation(t *testing.T) {
	for _, text := range []string{`name`, `1 + 1`, `>1`, `{a: [string]}`} {
		t.Run(text, func(t *testing.T) {
			expr, err := parser.ParseExpr("test", text)
			if err != nil {
				t.Fatal(err)
			}
			defer func() {
				if recover() == nil {
					t.Error("no panic")
				}
			}()
			Literal(expr, nil)
		})
	}
}

func TestDataGivesEveryValueTheOrigin(t *testing.T) {
	origin := tree.Default("a table")
	if got := Data("os.cue", origin).Get("linuxOnly", "0", "path", "0"); got.Str() == "" || got.Origin != origin {
		t.Errorf("got %v from %v", got, got.From())
	}
}

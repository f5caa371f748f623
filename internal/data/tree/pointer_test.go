package tree

import "testing"

func TestPointerKey(t *testing.T) {
	for step, want := range map[string]string{"a": "a", "a~1b": "a/b", "~0": "~", "~01": "~1"} {
		if got := PointerKey(step); got != want {
			t.Errorf("%s: got %s, want %s", step, got, want)
		}
	}
}

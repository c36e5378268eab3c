package pins

import (
	"testing"

	"github.com/abilsp/abilsp/abi"
)

func TestBelow(t *testing.T) {
	for text, want := range map[string]bool{
		"==1.26.4": true, "1.*": true, "<2": true, ">=1.20,<2.0.0": true, "<=1.26": true, "~=1.24": true, "^1.24": true, "~1.24": true,
		"==2.0": false, "<2.1": false, "<=2": false, ">=1.20": false, "!=1.25": false, "^2": false, "~=2.0": false, "*": false,
	} {
		if got := parseRequirement(text).Below(abi.Version{2}); got != want {
			t.Errorf("%q is below 2: got %t", text, got)
		}
	}
}

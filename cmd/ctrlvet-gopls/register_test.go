package main

import (
	"strings"
	"testing"

	"golang.org/x/tools/gopls/internal/settings"
)

func TestSetFieldRefusesAFieldThatHasChanged(t *testing.T) {
	for _, name := range []string{"analyzer", "renamed"} {
		err := setField(new(settings.Analyzer), name, "a value of another type")
		if err == nil || !strings.Contains(err.Error(), "gopls is not supported") {
			t.Errorf("setField(%q) = %v, want an error about the version of gopls", name, err)
		}
	}
}

package main

import (
	"fmt"
	"reflect"

	"golang.org/x/tools/gopls/internal/protocol"
	"golang.org/x/tools/gopls/internal/settings"

	"github.com/ctrlvet/ctrlvet/plugin/gopls"
)

// register adds an analyzer to those that every gopls session runs.
func register(analyzer gopls.Analyzer) error {
	severity := protocol.SeverityWarning
	if analyzer.Severe {
		severity = protocol.SeverityError
	}
	entry := new(settings.Analyzer)
	if err := setField(entry, "analyzer", analyzer.Analyzer); err != nil {
		return err
	}
	if err := setField(entry, "severity", severity); err != nil {
		return err
	}
	settings.AllAnalyzers = append(settings.AllAnalyzers, entry)
	return nil
}

// setField sets an unexported field, since settings.Analyzer has no constructor.
func setField[T any](entry *settings.Analyzer, name string, value T) error {
	field := reflect.ValueOf(entry).Elem().FieldByName(name)
	if !field.IsValid() || field.Type() != reflect.TypeFor[T]() {
		return fmt.Errorf("this version of gopls is not supported: its settings.Analyzer has no field %q of type %T", name, value)
	}
	*(*T)(field.Addr().UnsafePointer()) = value
	return nil
}

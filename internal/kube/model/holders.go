package model

import (
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
)

const throughPrefix = "through "

// noteHolder records on the write of an entry the field of an object by which the source names the map.
func (l *Library) noteHolder(e *flow.Event) {
	update, ok := e.Instr.(*ssa.MapUpdate)
	if !ok {
		return
	}
	if load, ok := update.Map.(*ssa.UnOp); ok {
		if address, ok := load.X.(*ssa.FieldAddr); ok {
			if field := l.Field(address.X.Type(), address.Field); OfAPI(field) {
				e.Note = throughPrefix + field.Name
			}
		}
	}
}

// WrittenThroughOther reports whether the source names the map that a write changes by another field than the given one.
func WrittenThroughOther(write *flow.Event, field *flow.Field) bool {
	name, named := strings.CutPrefix(write.Note, throughPrefix)
	return named && name != field.Name
}

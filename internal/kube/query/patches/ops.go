package patches

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
	"github.com/ctrlvet/ctrlvet/internal/kube"
	"github.com/ctrlvet/ctrlvet/internal/kube/query"
)

// opsOf returns the op that a struct, a map or a string is: one for each way in which it is spelled.
func opsOf(s query.Scope, v *flow.Value, under flow.Cond, e *flow.Event) (ops []Op) {
	f := s.Func
	for _, c := range f.Cases(v, under) {
		if c.Value.Type.Is(summary.String) {
			ops = append(ops, fragment(s, c, e)...)
			continue
		}
		o := Op{time: min(c.Value.Time, e.Time), builder: builderOf(f, c.Value)}
		var members map[string]*flow.Value
		if members, o.Pos = membersOf(f, c.Value, e.Time); members["op"] == nil || members["path"] == nil {
			continue
		}
		if o.builder != nil {
			o.Pos = o.builder.Instr.Pos()
		}
		o.HasValue = hasValue(s, o.Pos)
		if members["from"] != nil {
			o.From = templateOf(f, members["from"], c.Cond)
		}
		for _, name := range f.Cases(members["op"], c.Cond) {
			for _, path := range f.Cases(members["path"], name.Cond) {
				o.Name, o.Path, o.Cond = opName(templateOf(f, name.Value, name.Cond).Text), templateOf(f, path.Value, path.Cond), path.Cond
				ops = append(ops, o)
			}
		}
	}
	return ops
}

// hasValue reports whether the op that is built at pos is a map, or a struct with a field for the value.
func hasValue(s query.Scope, pos token.Pos) bool {
	for _, node := range s.Enclosing(pos) {
		var t types.Type
		switch node := node.(type) {
		case *ast.CompositeLit, *ast.CallExpr:
			t = s.Info().TypeOf(node.(ast.Expr))
		case *ast.SelectorExpr:
			t = s.Info().TypeOf(node.X)
		}
		if t == nil {
			continue
		}
		if named := kube.Named(t); named != nil {
			t = named
		}
		fields, ok := t.Underlying().(*types.Struct)
		for i := 0; ok && i < fields.NumFields(); i++ {
			if s.Field(t, i).JSON == "value" {
				return true
			}
		}
		return !ok
	}
	return false
}

func opName(text string) string {
	if strings.Contains(text, Hole) {
		return Hole
	}
	return text
}

// builderOf returns the call of an own function that has returned v, or nil.
func builderOf(f *flow.Func, v *flow.Value) *flow.Call {
	for _, e := range f.Events {
		if e.Kind == flow.Called && e.Call.Summary != nil && e.Time < v.Time && e.Call.Result != nil &&
			slices.ContainsFunc(f.Cases(e.Call.Result, e.Cond), func(c flow.Case) bool { return c.Value == v }) {
			return e.Call
		}
	}
	return nil
}

// membersOf returns the members of a struct or map that is built in sight, and where its path is set.
func membersOf(f *flow.Func, v *flow.Value, time int) (members map[string]*flow.Value, pos token.Pos) {
	members = map[string]*flow.Value{}
	switch v.Kind {
	case summary.Record:
		for i, field := range v.Fields {
			members[field.JSON] = v.Args[i+1]
		}
		if v.Trail != nil {
			pos = v.Trail.Site.Pos // the library's constructor
		}
		return members, pos
	case summary.Snapshot:
		v, time = v.Args[0], v.Time
	case summary.Fresh:
		if v.Args[0].Kind == summary.Record && v.Type.Is(summary.Pointer) {
			members, pos = membersOf(f, v.Args[0], time)
		}
	}
	for _, place := range v.Written() {
		name := memberName(place)
		for _, write := range place.Writes() {
			if write.Time >= time || write.Kind != flow.Write {
				continue
			}
			if members[name] = f.Stored(write); len(place.Writes()) > 1 && place.Field() != nil {
				members[name] = f.Load(place, lastOwnWrite(place, time)+1)
			}
			if name == "path" {
				pos = write.Stand
			}
		}
	}
	return members, pos
}

// lastOwnWrite leaves out what unknown calls may have done to a place.
func lastOwnWrite(place *flow.Value, before int) (time int) {
	for _, write := range place.Writes() {
		if write.Time < before && write.Kind == flow.Write {
			time = write.Time
		}
	}
	return time
}

// memberName returns the JSON name of a field or of a map's entry.
func memberName(place *flow.Value) string {
	switch {
	case place.Kind != summary.Address:
		return ""
	case place.Field() != nil:
		return place.Field().JSON
	}
	return place.Args[1].Text
}

// Inserts reports whether an op may put an element before others, in the array whose indices start at cut.
func (o Op) Inserts(cut int) bool {
	index := o.Path.Text[cut:]
	return o.Name != "remove" && o.Name != "replace" && o.Name != "test" && index != "-" && !strings.Contains(index, "/")
}

var opNames = []string{"add", "remove", "replace", "move", "copy", "test"}

// HasKnownName reports whether the op's name is one of RFC 6902.
func (o Op) HasKnownName() bool { return slices.Contains(opNames, o.Name) }

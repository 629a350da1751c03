package jsonpatch

import (
	"go/token"
	"slices"
	"strings"

	"github.com/ctrlvet/ctrlvet/internal/finding"
	"github.com/ctrlvet/ctrlvet/internal/flow"
	"github.com/ctrlvet/ctrlvet/internal/kube"
	"github.com/ctrlvet/ctrlvet/internal/summary"
)

// patches returns the patches that a function passes on, returns or stores.
func patches(s *finding.Set, f *flow.Func) (found [][]op) {
	builds := slices.ContainsFunc(f.Events, buildsOp)
	seen := map[*flow.Value]bool{}
	for _, e := range f.Events {
		if e.Kind != flow.Called && e.Kind != flow.Returned && e.Kind != flow.Write {
			continue
		}
		declared := e.Kind == flow.Called && slices.ContainsFunc(e.Args, func(v *flow.Value) bool { return v.Kind == summary.Const && v.Text == kube.JSONPatchType })
		for _, v := range e.Args {
			switch {
			case seen[v] || !v.Type.Is(summary.Slice):
			case v.Type.Element().Is(summary.Int) && e.Kind != flow.Write:
				for _, c := range f.Cases(v, e.Cond) {
					found = append(found, parse(s, c, e, declared))
				}
			case builds && !v.Type.Element().Scalar():
				seen[v] = true
				found = append(found, listed(f, v, e))
			}
		}
	}
	return found
}

func buildsOp(e *flow.Event) bool {
	switch e.Kind {
	case flow.Write:
		return memberName(e.Args[0]) == "path"
	case flow.Called:
		return e.Call.Name() == "NewOperation"
	}
	return false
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

// listed returns the ops among the elements of a slice.
func listed(f *flow.Func, slice *flow.Value, e *flow.Event) (ops []op) {
	for _, element := range f.Elements(slice, e.Time) {
		v := f.Only(element.Value, element.Cond)
		if v == nil {
			continue
		}
		members, pos := membersOf(f, v, e.Time)
		if members["op"] != nil && members["path"] != nil {
			name := templateOf(f, members["op"], element.Cond).text
			if strings.Contains(name, hole) {
				name = hole
			}
			ops = append(ops, op{name, templateOf(f, members["path"], element.Cond), pos, element.Cond})
		}
	}
	return ops
}

// membersOf returns the members of a struct or map that is built in sight, and where its path is set.
func membersOf(f *flow.Func, v *flow.Value, time int) (members map[string]*flow.Value, pos token.Pos) {
	members = map[string]*flow.Value{}
	switch v.Kind {
	case summary.Record:
		if v.Trail != nil {
			for i, field := range v.Fields {
				members[field.JSON] = v.Args[i+1]
			}
			return members, v.Trail.Site.Pos
		}
	case summary.Snapshot:
		v, time = v.Args[0], v.Time
	}
	for _, place := range v.Written() {
		for _, write := range place.Writes() {
			if name := memberName(place); write.Time < time && write.Kind == flow.Write && (name == "op" || name == "path") {
				if members[name] = f.Stored(write); len(place.Writes()) > 1 {
					members[name] = f.Load(place, time)
				}
				if name == "path" {
					pos = write.Stand
				}
			}
		}
	}
	return members, pos
}

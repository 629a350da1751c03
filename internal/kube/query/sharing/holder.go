package sharing

import (
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
	"github.com/ctrlvet/ctrlvet/internal/kube"
	"github.com/ctrlvet/ctrlvet/internal/kube/model"
)

// A holder is a field of an API struct that has a map at some time.
type holder struct {
	// place is the field's address. For the object that the map came in, it may be the field's value.
	place *flow.Value
	// event gives the field the map. It is nil for the object that the map came in.
	event *flow.Event
	// pos is where the source names the field, or else the place of the event.
	pos token.Pos
	// copied is set if the event copies a whole struct into a variable, and literal if that struct was built here.
	copied, literal bool
	// restored is set if the field is given the map that it already has.
	restored bool
	// selects is, for a selector, what the field that has the selector lies in.
	selects *flow.Value
	// copies are the holders that copying this one's variable makes.
	copies []*holder
}

func (h *holder) name() string {
	path := h.place.Path()
	for len(path) > 1 && !model.OfAPI(path[0]) {
		path = path[1:]
	}
	owner := path[0].Owner
	if owner.Name == "" {
		owner = h.place.Root().Type
	}
	if owner == nil || owner.Name == "" {
		return model.Spell(path)
	}
	return model.ShortName(owner) + "." + model.Spell(path)
}

// nameWhere is name with the type that a type switch gives the object under a condition.
// The cases of a switch share the fields that have one name, and so the owner from the first.
func (h *holder) nameWhere(f *flow.Func, under flow.Cond) string {
	path := h.place.Path()
	for _, e := range f.Events {
		if e.Kind == flow.Probed && e.Args[0] == h.place.Root() && path[0].Owner.Has(model.Object) && e.Note != "" && f.Implies(under, f.Is(e.Args[0], e.Note)) {
			return model.ShortName(&flow.Type{Name: e.Note}) + "." + model.Spell(path)
		}
	}
	return h.name()
}

// inObject reports whether the holder is known to be in an object, and not only in metadata that is passed around.
func (h *holder) inObject() bool { return !h.place.Path()[0].Owner.Named(kube.ObjectMeta) }

func (h *holder) inMetadata() bool {
	path := h.place.Path()
	return path[len(path)-1].Owner.Named(kube.ObjectMeta)
}

// isMetadata reports whether the holder is labels or annotations, other than those of a template that is being built.
func (h *holder) isMetadata() bool {
	return h.inMetadata() && (h.event == nil || !slices.ContainsFunc(h.last().place.Path(), func(field *flow.Field) bool {
		return kube.IsTemplate(model.ShortName(field.Owner))
	}))
}

// variable returns the variable or literal, of this function or a callee, that the holder is a field of, or nil.
func (h *holder) variable() *flow.Value {
	if object := h.place.Object(); object.Kind == summary.Fresh && object.Type.Is(summary.Pointer) {
		return object
	}
	return nil
}

// isCopiedBy reports whether an assignment copies all of the holder's variable.
func (h *holder) isCopiedBy(assignment *flow.Event) bool {
	variable, v := h.variable(), assignment.Args[1]
	if variable == nil || h.event != nil && h.event.Time >= assignment.Time {
		return false
	}
	if v.Kind == summary.Snapshot && v.Args[0].Kind == summary.Fresh {
		return v.Args[0] == variable
	}
	return variable.Type.Named(v.Type.Name)
}

// reach lists the holders that come from copying this one's variable, and from copying those.
func (h *holder) reach() []*holder {
	reached := slices.Clone(h.copies)
	for i := 0; i < len(reached); i++ {
		for _, next := range reached[i].copies {
			if next != h && !slices.Contains(reached, next) {
				reached = append(reached, next)
			}
		}
	}
	return reached
}

// isScratch reports whether a holder is in a variable that is only another name for a struct, such as a range value.
func (h *holder) isScratch(f *flow.Func) bool {
	if !h.copied || h.literal {
		return false
	}
	// A copy of a field that is returned goes on as a struct of its own.
	source := h.event.Args[1]
	if source.Kind == summary.Snapshot {
		source = source.Args[0]
	}
	return source.Field() == nil || source.Field().Ghost() || !slices.ContainsFunc(slices.Collect(f.SSA.Signature.Results().Variables()), func(result *types.Var) bool {
		return h.variable().Type.Named(kube.TypeName(result.Type()))
	})
}

// passedTo returns the call for which the holder's variable is a literal that is passed by value, or nil.
func (h *holder) passedTo() *ssa.Call {
	if h.variable() == nil {
		return nil
	}
	literal, ok := h.variable().Source.(*ssa.Alloc)
	if !ok || literal.Comment != "complit" || literal.Heap {
		return nil
	}
	for _, user := range *literal.Referrers() {
		if load, ok := user.(*ssa.UnOp); ok && len(*load.Referrers()) == 1 {
			call, _ := (*load.Referrers())[0].(*ssa.Call)
			return call
		}
	}
	return nil
}

// mirrors reports whether h is in a local copy of the struct that other is in, and is the same field there.
func (h *holder) mirrors(f *flow.Func, other *holder) bool {
	if h == other || h.copied || h.variable() == nil || other.place.Kind != summary.Address {
		return false
	}
	return slices.ContainsFunc(h.variable().Writes(), func(e *flow.Event) bool {
		return e.Kind == flow.Write && f.Part(e.Args[1], h.place.Path()...) == f.Load(other.place, e.Time)
	})
}

// last returns the holder that this one's variable is finally copied to, or itself.
func (h *holder) last() *holder {
	reached := append([]*holder{h}, h.reach()...)
	return reached[len(reached)-1]
}

// areVersions reports whether the holders are one field in versions of one object, as in a conversion
// or where a fetched object gets the desired state. One version takes over from the other.
func (w write) areVersions(holders []*holder) bool {
	name := holders[0].last().name()
	return !slices.ContainsFunc(holders, func(h *holder) bool { return h.last().name() != name }) &&
		slices.ContainsFunc(holders, func(h *holder) bool {
			object := h.last().place.Root()
			return h.event != nil && (!h.event.Own() || !isNew(object) || w.hasVersion(object))
		})
}

// hasVersion reports whether a built object gets the resource version of another, in order to replace that.
func (w write) hasVersion(object *flow.Value) bool {
	place := w.f.Address(object, model.Meta, model.VersionField)
	version := w.f.Load(place, w.Time)
	for _, e := range place.Writes() {
		if e.Kind == flow.Write {
			version = e.Args[1]
		}
	}
	return slices.ContainsFunc(w.f.Cases(version, w.Cond), func(c flow.Case) bool {
		return c.Value.Field() != nil && c.Value.Field().Name == model.VersionField.Name
	})
}

// isNew reports whether an object was built, and not passed in, copied or fetched.
func isNew(object *flow.Value) bool {
	return object.Kind == summary.Fresh && object.Type.Has(model.API) && !slices.ContainsFunc(object.Writes(), func(e *flow.Event) bool {
		return e.Kind == flow.Quiet && e.Args[1].Kind != summary.Echo
	})
}

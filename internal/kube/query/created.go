package query

import (
	"slices"
	"strconv"
	"strings"

	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
	"github.com/ctrlvet/ctrlvet/internal/kube"
	"github.com/ctrlvet/ctrlvet/internal/kube/model"
)

// A tie is something by which the program knows an object as its own: a way to spell its name, a label, or its having an owner.
type tie struct{ by, text string }

var owned = tie{by: "owner"}

// A creation is the Create of an object that is built in sight.
type creation struct {
	Site
	object flow.Case
	ties   []tie
}

// CreatedWithEntries returns where the package creates the object of a witness, if it
// always gives that map entries there. Only somebody else can then have left it empty.
func (s Scope) CreatedWithEntries(e *flow.Event, w Witness) (create *flow.Event) {
	m, ok := storedMapOf(s.Func, e, w)
	if !ok {
		return nil
	}
	ties := s.fetchTies(e, w, m)
	if len(ties) == 0 {
		return nil
	}
	for _, c := range s.creationsOf(m.kind) {
		if !slices.ContainsFunc(c.ties, func(t tie) bool { return slices.Contains(ties, t) }) {
			continue
		}
		if !c.fills(m.path) {
			return nil
		}
		if create == nil {
			create = c.Event
		}
	}
	return create
}

func (c creation) fills(path []*flow.Field) (filled bool) {
	f := c.Func
	f.Try(f.Left()/2, func() {
		v := c.object.Value
		for _, field := range path {
			if v.Type.Is(summary.Pointer) {
				v = f.Load(v, c.Time)
			}
			v = f.Part(v, field)
		}
		sources := f.Sources(v, c.object.Cond)
		filled = len(sources) > 0 && !slices.ContainsFunc(sources, func(m flow.Case) bool { return f.Overlap(m.Cond, f.Empty(m.Value, c.Time)) })
	})
	return filled
}

func (p *Package) creationsOf(kind string) []creation {
	if p.creations == nil {
		p.creations = map[string][]creation{}
		p.each(func(f *flow.Func) {
			if p.InTest(f.SSA.Pos()) {
				return
			}
			for e := range f.All(model.Requested) {
				if e.Note != model.Create || e.Repeat {
					continue
				}
				for _, c := range f.Cases(e.Args[0], e.Cond) {
					if t := c.Value.Type; t != nil && c.Value.Object().Kind == summary.Fresh {
						p.creations[t.Name] = append(p.creations[t.Name], creation{Site{f, e}, c, p.builtTies(f, c, e.Time, 0)})
					}
				}
			}
		})
	}
	return p.creations[kind]
}

// builtTies lists those of an object that the program has built. A summary forgets how texts are spelled, so it also looks into the builder.
func (p *Package) builtTies(f *flow.Func, object flow.Case, time, depth int) (ties []tie) {
	sources := func(field *flow.Field) []flow.Case {
		return f.Sources(f.Load(f.Address(object.Value, model.Meta, field), time), object.Cond)
	}
	for _, name := range sources(model.NameField) {
		ties = append(ties, nameTies(f, name.Value)...)
	}
	for _, labels := range sources(model.MetaMaps[0]) {
		ties = append(ties, labelTies(f, labels.Value)...)
	}
	if slices.ContainsFunc(sources(model.OwnersField), func(c flow.Case) bool { return f.Implies(c.Cond, f.Nil(c.Value).Not()) }) {
		ties = append(ties, owned)
	}
	if call := maker(f, object.Value); call != nil && depth < maxCallerDepth {
		if builder := p.Record(call.Code); builder != nil && call.Signature.Results().Len() > 0 {
			for e := range builder.All(flow.Returned) {
				for _, c := range builder.Cases(e.Args[0], e.Cond) {
					if c.Value.Kind == summary.Fresh && c.Value.Type.Named(object.Value.Type.Name) {
						ties = append(ties, p.builtTies(builder, c, e.Time, depth+1)...)
					}
				}
			}
		}
	}
	return ties
}

// fetchTies lists how the object of a witness was asked for or picked.
func (s Scope) fetchTies(e *flow.Event, w Witness, m storedMap) (ties []tie) {
	f, answer := s.Func, w.Value.Root()
	if m.object != nil {
		if name := f.Only(f.Load(f.Address(m.object, model.Meta, model.NameField), e.Time), w.Cond); name != nil && name.Root() != answer {
			ties = nameTies(f, name)
		}
	}
	if site := answer.Trail.Innermost().Site; w.Value.Indexed() && site.Remote == nil {
		if lister := s.FuncAt(site.Pos); lister != nil {
			for call := range lister.All(flow.Called) {
				if call.Stand == site.Pos && !call.Repeat {
					ties = append(ties, selectorTies(lister, call)...)
				}
			}
		}
	}
	for test := range f.All(flow.Called) {
		if callee := test.Call.Callee; callee != nil && kube.OpOf(callee) == kube.IsControlledBy && test.Call.Result != nil &&
			f.Only(test.Args[0], w.Cond) == m.object && f.Implies(w.Cond, f.Holds(test.Call.Result)) {
			ties = append(ties, owned)
		}
	}
	return ties
}

// selectorTies lists the labels that a List asks for.
func selectorTies(f *flow.Func, list *flow.Event) (ties []tie) {
	for _, option := range f.Spread(list.Call) {
		if option.Kind == summary.Mark && len(option.Args) == 1 {
			option = option.Args[0]
		}
		f.Walk(option, list.Time, func(v *flow.Value) bool {
			if v.Type.Is(summary.Map) {
				ties = append(ties, labelTies(f, v)...)
			}
			return !v.Type.Has(model.Object) && v.Root().Kind != summary.Input
		})
	}
	return ties
}

func labelTies(f *flow.Func, labels *flow.Value) (ties []tie) {
	if labels.Kind != summary.Fresh {
		return nil
	}
	if call := maker(f, labels); call != nil {
		ties = append(ties, tie{"labels", spellCall(call)})
	}
	for _, entry := range labels.Written() {
		if entry.Field() != nil || entry.Args[1].Kind != summary.Const {
			continue
		}
		label := entry.Args[1].Text
		if value := f.Entry(labels, label); value != nil && value.Kind == summary.Const {
			label += "=" + value.Text
		}
		ties = append(ties, tie{"label", label})
	}
	return ties
}

// nameTies has the spelling of a name that the program chooses. One that it is told, as in a spec, may be of anybody's object.
func nameTies(f *flow.Func, name *flow.Value) []tie {
	if text := spell(f, name); strings.Trim(text, anyText) != "" {
		return []tie{{"name", text}}
	}
	return nil
}

const anyText = "*"

func spell(f *flow.Func, v *flow.Value) string {
	switch {
	case v.Kind == summary.Const:
		return strconv.Quote(v.Text)
	case v.IsSpelled():
		var text strings.Builder
		for _, piece := range v.Args {
			text.WriteString(spell(f, piece))
		}
		return text.String()
	case v.Kind == summary.Unknown || v.Kind == summary.Derived:
		if call := maker(f, v); call != nil {
			return spellCall(call)
		}
	}
	return anyText
}

func spellCall(call *flow.Call) string {
	words := []string{call.Code.String()}
	for _, arg := range call.Args {
		if arg.Kind == summary.Const {
			words = append(words, strconv.Quote(arg.Text))
		}
	}
	return strings.Join(words, " ")
}

// maker returns the call of the program's own function that has made v, or nil.
func maker(f *flow.Func, v *flow.Value) *flow.Call {
	last := f.Before(v.Time)
	if last == nil {
		return nil
	}
	for _, e := range slices.Backward(flow.During(f.Events, 0, v.Time)) {
		if e.Instr != last.Instr {
			break
		}
		if call := e.Call; e.Kind == flow.Called && call.Code != nil && call.Summary != nil && call.Result != nil && resultHas(f, call, v) {
			return call
		}
	}
	return nil
}

func resultHas(f *flow.Func, call *flow.Call, v *flow.Value) (found bool) {
	f.Walk(call.Result, v.Time, func(part *flow.Value) bool {
		found = found || part == v
		return !found
	})
	return found
}

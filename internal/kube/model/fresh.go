package model

import (
	"regexp"

	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
	"github.com/ctrlvet/ctrlvet/internal/kube"
)

// Novel tags the taint of what differs each time that it is made. Its Text is one of the grains.
const Novel = "novel"

// The grains of a novel value.
const (
	// Fine values always differ.
	Fine = "fine"
	// Seconds differ once the clock has reached another second.
	Seconds = "seconds"
	// instant is a time, which an object stores in Seconds unless it is a text or a MicroTime.
	instant = "instant"
)

// ConditionSet has the place of a list of conditions, and the text and the type of one that is set in it.
var ConditionSet = flow.NewEventKind("condition", flow.Effect, "the condition is set here")

// A Novelty is a Novel mark in a value.
type Novelty struct {
	Mark  *flow.Value
	Grain string
	Cond  flow.Cond
}

// Novelties lists what surely shows in v, each on some of the paths of under.
func Novelties(f *flow.Func, v *flow.Value, time int, under flow.Cond) (found []Novelty) {
	if len(novelMarks(f, v, time)) == 0 {
		return nil
	}
	const most = 32
	type part struct {
		flow.Case
		time  int
		exact bool
	}
	parts := []part{{Case: flow.Case{Value: v, Cond: under}, time: time}}
	for i := 0; i < len(parts) && i < most; i++ {
		for _, c := range f.Cases(parts[i].Value, parts[i].Cond) {
			time, exact := parts[i].time, parts[i].exact
			f.Walk(c.Value, time, func(v *flow.Value) bool {
				exact = exact || v.Type.Is(summary.String) || v.Type.Named(kube.MicroTime)
				switch {
				case v.Marked(Novel):
					found = append(found, Novelty{v, grainOf(v, exact), c.Cond})
				case v.Kind == summary.Choice:
					parts = append(parts, part{flow.Case{Value: v, Cond: c.Cond}, time, exact})
				case v.Kind == summary.Copy && v.Type.Is(summary.Pointer):
					parts = append(parts, part{flow.Case{Value: f.Load(v, time), Cond: c.Cond}, time, exact})
				case v.Kind == summary.Copy:
					parts = append(parts, part{flow.Case{Value: v.Args[0], Cond: c.Cond}, v.Time, exact})
				case v.Summed():
					for _, arg := range v.SureArgs() {
						parts = append(parts, part{flow.Case{Value: arg, Cond: c.Cond}, time, exact})
					}
				default:
					return flow.ShowsParts(v) && v.Kind != summary.Blur
				}
				return false
			})
		}
	}
	return found
}

func grainOf(mark *flow.Value, exact bool) string {
	switch {
	case mark.Text != instant:
		return mark.Text
	case exact:
		return Fine
	}
	return Seconds
}

func novelMarks(f *flow.Func, v *flow.Value, time int) []*flow.Value {
	return f.Taints(Novel, v, time, flow.ShowsParts)
}

// novel performs a call that makes or carries a novel value. It returns nil for any other.
func (m modelled) novel(novelty kube.Novelty) *flow.Value {
	switch novelty {
	case kube.Clock:
		return m.showing(m.newNovelty(instant, "%s returns another time in each reconcile"))
	case kube.Elapsed:
		return m.showing(m.newNovelty(Fine, "%s returns another duration in each reconcile"))
	case kube.Random:
		m.Acts()
		return m.showing(m.newNovelty(Fine, "%s returns another value in each reconcile"))
	case kube.ReadFill, kube.RandomFill:
		if novelty == kube.ReadFill && m.Args[0].Root().Text != kube.RandomReader {
			return nil
		}
		m.Acts()
		m.Havoc(m.last())
		m.Set(m.Address(m.last(), flow.Held), m.newNovelty(Fine, "%s gives other bytes in each reconcile"))
		return m.Results(m.Call)
	}
	return m.carry(novelty)
}

func (m modelled) newNovelty(grain, text string) *flow.Value {
	mark := m.Taint(Novel, m.Here(text, m.Name()))
	mark.Text = grain
	return mark
}

var fraction, second = regexp.MustCompile(`05[.,][09]`), regexp.MustCompile(`05`)

func (m modelled) carry(novelty kube.Novelty) *flow.Value {
	var found []Novelty
	for _, arg := range m.Args {
		found = append(found, Novelties(m.Func, arg, m.Now(), m.Path())...)
	}
	// The distance between two novel times may well be the same.
	if len(found) != 1 || found[0].Cond != m.Path() {
		return nil
	}
	mark, grain := found[0].Mark, found[0].Mark.Text
	switch layout := m.last(); {
	case novelty == kube.InLayout && (layout.Kind != summary.Const || !second.MatchString(layout.Text)):
		return nil
	case novelty == kube.InSeconds || novelty == kube.InLayout && !fraction.MatchString(layout.Text):
		grain = Seconds
	case grain == instant && m.resultType(0).Scalar():
		grain = Fine
	}
	carried := m.Taint(Novel, mark.Trail)
	carried.Text = grain
	return m.showing(carried)
}

// showing returns the results of the call, with a mark in the first.
func (m modelled) showing(mark *flow.Value) *flow.Value {
	first := m.Derive(flow.Mixed, m.resultType(0), mark)
	if first.Text = m.Name(); first.Type.Named(kube.Time) || first.Type.Named(kube.MicroTime) {
		if first.Type.Named(kube.MicroTime) && mark.Text == instant {
			mark.Text = Fine
		}
		field := m.lib.Field(m.Signature.Results().At(0).Type(), 0)
		first = m.Record(m.Unknown(first.Type), []*flow.Field{field}, m.Derive(flow.Mixed, field.Type, mark))
	}
	if m.Signature.Results().Len() == 2 {
		return m.Tuple(first, m.Unknown(m.resultType(1)))
	}
	return first
}

// noteCondition keeps the text of a condition, which unlike its time replaces the old one.
func (m modelled) noteCondition() {
	for _, name := range []string{kube.MessageField, kube.ReasonField} {
		text := m.Part(m.Args[1], &flow.Field{Name: name, Type: stringType})
		if text.Kind == summary.Input && name == kube.MessageField || len(novelMarks(m.Func, text, m.Now())) > 0 || len(Disorder(m.Func, text, m.Now())) > 0 {
			m.Emit(ConditionSet, m.Args[0], text, ConditionType(m.Func, m.Args[1]))
		}
	}
}

// ConditionType returns the type of a condition.
func ConditionType(f *flow.Func, condition *flow.Value) *flow.Value {
	return f.Part(condition, &flow.Field{Name: kube.ConditionTypeField, Type: stringType})
}

// loopCall sees each call of a known function for what may keep a controller busy, and performs those that make or carry a novel value.
func (m modelled) loopCall(c *callee) *flow.Value {
	switch {
	case c.novelty != 0:
		return m.novel(c.novelty)
	case c.op == kube.Hash && m.Tainted() && !m.Args[0].Type.Is(summary.Interface):
		result := m.carry(kube.Carries)
		if result != nil {
			m.hash()
		}
		return result
	case c.op == kube.SetCondition:
		m.noteCondition()
	case c.compares:
		noteStringData(m.Func, m.Args[max(len(m.Args)-m.Signature.Params().Len(), 0):][:2])
	}
	return nil
}

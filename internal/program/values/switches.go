package values

import (
	"slices"
	"strings"

	"github.com/ctrlvet/ctrlvet/internal/program/inventory"
)

// SwitchedOff returns the calls under a test of a field that the program always sets the other way,
// as when two binaries share a reconciler and one has it only read.
func (p *Program) SwitchedOff() (off []*Node) {
	settings := map[string]string{}
	for _, f := range p.Funcs {
		for _, n := range f.Effects {
			if n.Op == inventory.OpCall && slices.ContainsFunc(n.Call.Switches, func(s inventory.Switch) bool {
				if s.Hook {
					return s.On && len(p.stores[s.Field]) == 0
				}
				setting := p.setting(s.Field, settings)
				return setting != "" && (setting == "true") != s.On
			}) {
				off = append(off, n)
			}
		}
	}
	return off
}

// setting returns the constant that every literal of a struct gives the field, if nothing else stores to it. Otherwise it is empty.
func (p *Program) setting(field string, known map[string]string) string {
	setting, ok := known[field]
	if ok {
		return setting
	}
	known[field] = "" // fields may be copied in a circle
	var literals []*Node
	for _, store := range p.stores[field] {
		value := store.In[1]
		given := value.Name
		if value.Op == inventory.OpField {
			given = p.setting(value.Name, known)
		} else if value.Op != inventory.OpConst {
			return ""
		}
		if store.Index == 0 || given == "" || setting != "" && given != setting {
			return ""
		}
		setting, literals = given, append(literals, store.In[0])
	}
	owner := field[:strings.LastIndexByte(field, '.')+1]
	for name, stores := range p.stores {
		if strings.HasPrefix(name, owner) && slices.ContainsFunc(stores, func(s *Node) bool {
			return s.In[0].Op == inventory.OpObject && !slices.Contains(literals, s.In[0])
		}) {
			return ""
		}
	}
	known[field] = setting
	return setting
}

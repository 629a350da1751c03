package settings

import "errors"

// An Override switches names on and off in some paths. It wins over the settings around it,
// and over earlier overrides.
type Override struct {
	// Paths are patterns as in [Settings.Exclude].
	Paths           []string
	Enable, Disable []string
}

// Lists returns the options of o, as [Settings.Lists] does.
func (o *Override) Lists() []List {
	return []List{{Key: "paths", Values: &o.Paths, Check: checkPattern}, {Key: "enable", Values: &o.Enable}, {Key: "disable", Values: &o.Disable}}
}

// Check returns an error if o can have no effect.
func (o *Override) Check() error {
	if len(o.Paths) == 0 || len(o.Enable)+len(o.Disable) == 0 {
		return errors.New(`an override needs "paths", and "enable" or "disable"`)
	}
	return nil
}

// OverridesFor returns the overrides that apply to a file, in order.
func (s Settings) OverridesFor(file string) []Override {
	var overrides []Override
	for _, o := range s.Overrides {
		if s.matches(o.Paths, file) {
			overrides = append(overrides, o)
		}
	}
	return overrides
}

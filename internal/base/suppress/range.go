package suppress

import "go/token"

// Scope returns the first and the last position that the directive covers.
func (d *Directive) Scope() (from, to token.Pos) { return d.from, d.to }

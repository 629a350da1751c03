package summary

import "go/token"

// maxTrail bounds the steps of a Trail, and so the size of facts and of traces.
const maxTrail = 6

// A Site is a place in the source. A token.Pos means nothing in another process,
// so sites that come from facts are Remote.
type Site struct {
	Pos    token.Pos
	Remote *token.Position
	// Cover is what the package of a remote site says of it: the directives that apply there.
	Cover string
}

// A Trail is a list of steps through calls, the outermost first.
type Trail struct {
	Site Site
	// Text says what happens at the site. A "%s" in it stands for Subject.
	Text, Subject string
	Inner         *Trail
}

// Within returns t with one more step around it. A full trail gives up its former outermost step.
func (t *Trail) Within(site Site, text, subject string) *Trail {
	if t.Len() >= maxTrail {
		t = t.Inner
	}
	return &Trail{Site: site, Text: text, Subject: subject, Inner: t}
}

// Len counts the steps.
func (t *Trail) Len() (steps int) {
	for ; t != nil; t = t.Inner {
		steps++
	}
	return steps
}

// Innermost returns the last step.
func (t *Trail) Innermost() *Trail {
	for t != nil && t.Inner != nil {
		t = t.Inner
	}
	return t
}

// LastLocal returns the last step before the trail leaves its package.
func (t *Trail) LastLocal() *Trail {
	for t.Inner != nil && t.Inner.Site.Remote == nil {
		t = t.Inner
	}
	return t
}

// IsFull reports whether a trail has as many steps as it can, and so may lack some.
func (t *Trail) IsFull() bool { return t.Len() >= maxTrail }

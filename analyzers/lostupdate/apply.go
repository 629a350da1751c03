package lostupdate

import (
	"fmt"

	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/kube/model"
	"github.com/ctrlvet/ctrlvet/internal/kube/query"
)

func (c checker) checkApply(r model.Request) {
	write := c.Misapplied(r)
	if write == nil {
		return
	}
	right := statusEndpoint
	if r.WritesStatus() {
		right = mainEndpoint
	}
	c.report(right.category, r, query.Change{Event: write, Path: []*flow.Field{write.Args[0].Field()}}, nil, fmt.Sprintf("is lost, since %s %s", r.Verb, right.misdirected))
}

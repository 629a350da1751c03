package enginepass

import (
	"go/types"

	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
)

// Field describes the index-th field of a struct type as the model sees it. It is for use within Each.
func (p *Package) Field(owner types.Type, index int) *flow.Field {
	return p.library.Field(owner, index)
}

package wiring

import (
	"slices"

	"github.com/ctrlvet/ctrlvet/internal/kube"
	"github.com/ctrlvet/ctrlvet/internal/program/values"
)

// findOtherAccounts looks for configs that get a token, a certificate or a user to impersonate.
func (p *Program) findOtherAccounts() {
	for _, field := range kube.Credentials {
		p.noteOtherAccounts(field, isNotEmpty)
	}
	p.noteOtherAccounts(kube.ConfigTLS, p.hasCertificate)
	p.noteOtherAccounts(kube.ConfigWrapper, p.signsRequests)
}

func (p *Program) noteOtherAccounts(field string, identifies func(values.Value) bool) {
	for _, store := range p.Stores(field) {
		if !slices.ContainsFunc(p.Eval(store.In[1], nil), identifies) {
			continue
		}
		for _, config := range p.Eval(store.In[0], nil) {
			if config.Node != nil {
				p.otherAccounts = addOnce(p.otherAccounts, config.Node)
			}
		}
	}
}

func isNotEmpty(v values.Value) bool { return v.Sort != values.Const || v.Name != "" }

func (p *Program) hasCertificate(tls values.Value) bool {
	return slices.ContainsFunc(kube.Certificates, func(field string) bool {
		return slices.ContainsFunc(p.Field([]values.Value{tls}, field), isNotEmpty)
	})
}

// signsRequests reports whether a wrapper of a transport is the library's for credentials, or returns that.
func (p *Program) signsRequests(wrapper values.Value) bool {
	made := []values.Value{wrapper}
	if own := p.Func(wrapper.Name); own != nil && len(own.Results) > 0 {
		made = p.Eval(own.Results[0], nil)
	}
	return slices.ContainsFunc(made, func(v values.Value) bool { return wireOf(v) == kube.WireCredentials })
}

func isConfigCopy(config *values.Node) bool {
	return config.Call != nil && config.Call.Wire == kube.WireCopyConfig
}

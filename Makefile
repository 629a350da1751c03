GO ?= go

GOLANGCI_LINT_VERSION := v2.15.0

# A tool's version is in its path, so that a new pin installs it again.
GOLANGCI_LINT := bin/tools/golangci-lint-$(GOLANGCI_LINT_VERSION)/golangci-lint

# The modules that make up the product. The fixtures and the example have bugs on purpose.
MODULES := .

.PHONY: build example test lint vet selfcheck clean

build:
	$(GO) build -o bin/ ./cmd/ctrlvet

# Status 3 means findings, which is what the example is for.
example: build
	cd examples/operator && $(GO) mod download
	cd examples/operator && { ../../bin/ctrlvet ./...; test $$? -eq 3; }

test:
	$(GO) test -timeout 30m ./...

lint: | $(GOLANGCI_LINT)
	for module in $(MODULES); do (cd $$module && "$(CURDIR)/$(GOLANGCI_LINT)" run ./...) || exit; done

vet:
	for module in $(MODULES); do $(GO) -C $$module vet ./... || exit; done

selfcheck: build
	for module in $(MODULES); do (cd $$module && "$(CURDIR)/bin/ctrlvet" -test ./...) || exit; done

clean:
	rm -rf bin dist

$(GOLANGCI_LINT):
	GOBIN="$(CURDIR)/$(@D)" $(GO) install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_LINT_VERSION)

GO ?= go
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo devel)
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64
DIST ?= dist
# Such as -short, which leaves out the slowest tests.
TESTFLAGS ?=

# A tool's version is in its path, so that a new pin installs it again.
GOLANGCI_LINT := bin/tools/v2.15.0/golangci-lint
ACTIONLINT := bin/tools/v1.7.12/actionlint
CONTROLLER_GEN := bin/tools/v0.23.0/controller-gen
STATICCHECK := bin/tools/v0.8.2/staticcheck
NILAWAY := bin/tools/v0.0.0-20260918162853-acb8859b9031/nilaway

# What make bench and make plant measure. See docs/performance.md and docs/accuracy.md.
DIR ?= examples/operator
PKGS ?= ./...
TOOLS ?= ctrlvet,list,vet,vettool,staticcheck,nilaway,printer,self
BENCHFLAGS ?=
PLANTFLAGS ?=

# The fixtures and the example are not among these: they have bugs on purpose.
MODULES := . cmd/golangci-lint-ctrlvet cmd/ctrlvet-gopls integration cluster

in_each_module = for module in $(MODULES); do (cd $$module && $(1)) || exit; done

.PHONY: build golangci gopls install dist example test test-cluster bench plant lint actionlint vet selfcheck tidy clean

build:
	$(GO) build -o bin/ ./cmd/ctrlvet

golangci:
	$(GO) -C cmd/golangci-lint-ctrlvet build -o ../../bin/ .

gopls:
	$(GO) -C cmd/ctrlvet-gopls build -o ../../bin/ .

install:
	$(GO) install ./cmd/ctrlvet
	$(GO) -C cmd/golangci-lint-ctrlvet install .
	$(GO) -C cmd/ctrlvet-gopls install .

dist:
	$(GO) run ./internal/dev/dist -version="$(VERSION)" -platforms="$(PLATFORMS)" -o="$(DIST)"

# Status 3 means findings, which is what the example is for.
example: build
	cd examples/operator && $(GO) mod download
	cd examples/operator && { ../../bin/ctrlvet ./...; test $$? -eq 3; }

# go test cannot see that the programs under integration test have changed, so it must not cache that result.
test:
	$(GO) test -timeout 60m $(TESTFLAGS) ./...
	$(GO) -C cmd/ctrlvet-gopls test $(TESTFLAGS) .
	$(GO) -C integration test -timeout 60m -count=1 $(TESTFLAGS) .

# It needs kube-apiserver and etcd, in KUBEBUILDER_ASSETS or on the PATH.
test-cluster: | $(CONTROLLER_GEN)
	$(GO) -C cluster run ./examples -check
	PATH="$(CURDIR)/$(dir $(CONTROLLER_GEN)):$$PATH" $(GO) -C cluster test -timeout 20m -count=1 $(TESTFLAGS) .

bench: build | $(if $(findstring staticcheck,$(TOOLS)),$(STATICCHECK)) $(if $(findstring nilaway,$(TOOLS)),$(NILAWAY))
	PATH="$(CURDIR)/bin:$(CURDIR)/$(dir $(STATICCHECK)):$(CURDIR)/$(dir $(NILAWAY)):$$PATH" \
		$(GO) run ./internal/dev/bench -dir="$(DIR)" -tools="$(TOOLS)" $(BENCHFLAGS) $(PKGS)

plant: build
	$(GO) run ./internal/dev/plant -dir="$(DIR)" -ctrlvet=bin/ctrlvet $(PLANTFLAGS) $(PKGS)

lint: | $(GOLANGCI_LINT)
	$(call in_each_module,"$(CURDIR)/$(GOLANGCI_LINT)" run ./...)

actionlint: | $(ACTIONLINT)
	$(ACTIONLINT)

vet:
	$(call in_each_module,$(GO) vet ./...)

# The cluster suite makes the mistakes on purpose.
selfcheck: MODULES := $(filter-out cluster,$(MODULES))
selfcheck: build
	$(call in_each_module,"$(CURDIR)/bin/ctrlvet" -test ./...)

# The modules in cmd/ repeat the root's requirements, so run this after changing go.mod.
tidy:
	$(call in_each_module,$(GO) mod tidy)

clean:
	rm -rf bin dist

$(GOLANGCI_LINT):
	GOBIN="$(CURDIR)/$(@D)" $(GO) install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(notdir $(@D))

$(ACTIONLINT):
	GOBIN="$(CURDIR)/$(@D)" $(GO) install github.com/rhysd/actionlint/cmd/actionlint@$(notdir $(@D))

$(CONTROLLER_GEN):
	GOBIN="$(CURDIR)/$(@D)" $(GO) install sigs.k8s.io/controller-tools/cmd/controller-gen@$(notdir $(@D))

$(STATICCHECK):
	GOBIN="$(CURDIR)/$(@D)" $(GO) install honnef.co/go/tools/cmd/staticcheck@$(notdir $(@D))

$(NILAWAY):
	GOBIN="$(CURDIR)/$(@D)" $(GO) install go.uber.org/nilaway/cmd/nilaway@$(notdir $(@D))

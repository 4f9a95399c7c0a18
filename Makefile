PREFIX ?= $(HOME)/.local

VERSION = $(shell node -p "require('./package.json').version")
# With no path or commit stamped in, the same source and Go release give the same bytes.
GO_BUILD := go build -trimpath -buildvcs=false
BUILD_COMMAND = CGO_ENABLED=0 $(GO_BUILD) -ldflags='-s -w -X main.version=$(VERSION)'
# From 0 to 11. A lower value builds faster and serves larger files.
export BROTLI_QUALITY ?= 11
PLAYWRIGHT := scripts/with-chromium.sh npx playwright test -c playwright
BROWSER_TESTS := scripts/with-firefox-webkit.sh npx playwright test -c playwright/browsers
REQUIRE_HERMES_URL = $(if $(HERMES_URL),,$(error HERMES_URL must name a running Hermes WebUI: make $@ HERMES_URL=http://127.0.0.1:8787))

GOLANGCI_LINT_VERSION := v2.15.0
GREMLINS_VERSION := v0.6.0
GOLANGCI_LINT := bin/tools/$(GOLANGCI_LINT_VERSION)/golangci-lint
GREMLINS := bin/tools/$(GREMLINS_VERSION)/gremlins
JSGUARD := bin/tools/jsguard
NODE_MODULES := node_modules/.installed

.PHONY: build package run test test-browsers test-hermes test-differential test-chaos test-agent lint sim bench mutate install dist module assets
# Several targets write to dist/.
.NOTPARALLEL:

build: assets
	$(BUILD_COMMAND) -o bin/turnkeep ./web/cmd/turnkeep

package: module $(NODE_MODULES)
	node scripts/bundle.mjs package
	npx tsc -p tsconfig.types.json

run: build
	bin/turnkeep $(if $(UPSTREAM),--upstream '$(UPSTREAM)')

test: build package
	go test ./...
	node --test bridge/test/*.test.mjs scripts/*.test.mjs
	node scripts/check-size.mjs
	$(PLAYWRIGHT)
	$(PLAYWRIGHT)/backends
	$(BROWSER_TESTS)

test-browsers: build
	$(BROWSER_TESTS)

# With HERMES_RESTART_COMMAND, one scenario kills the server, so the scenarios cannot run in parallel.
test-hermes: $(if $(HERMES_URL),build)
	$(REQUIRE_HERMES_URL)
	$(PLAYWRIGHT) $(if $(HERMES_RESTART_COMMAND),--workers=1)
	$(BROWSER_TESTS)
	SEED_COUNT=5 $(PLAYWRIGHT)/differential

# It changes the server's settings while it runs, so no other test may use that server meanwhile.
test-differential: $(if $(HERMES_URL),build)
	$(REQUIRE_HERMES_URL)
	$(PLAYWRIGHT)/differential

test-chaos: build
	CHAOS_SENDS=$(or $(CHAOS_SENDS),1000) $(PLAYWRIGHT) --project=link --workers=$(if $(filter app,$(CHAOS_PAGE)),3,1) chaos.spec

test-agent: package
	$(foreach name,AGENT_URL AGENT_KEY MODEL_PORT,$(if $(value $(name)),,$(error make test-agent requires $(name))))
	node --test bridge/test/agent.test.mjs

lint: $(NODE_MODULES) $(GOLANGCI_LINT) $(JSGUARD)
	$(GOLANGCI_LINT) run ./...
	GOOS=js GOARCH=wasm $(GOLANGCI_LINT) run ./wasm/... ./bridge/... ./state/...
	GOOS=js GOARCH=wasm $(JSGUARD) ./wasm/... ./bridge/...
	npx biome ci --error-on-warnings
	npx tsc -p tsconfig.json
	npx tsc -p playwright/tsconfig.json

sim:
	go run ./state/sim/cmd/sim

bench: build
	scripts/with-chromium.sh node bench/run.mjs $(if $(WRITE),--write) $(ROWS)

# A mutant that hangs fails by the tests' own timeout, so Gremlins' is set too high to expire.
mutate: $(GREMLINS)
	PATH='$(CURDIR)/scripts/mutate':$$PATH $(GREMLINS) unleash ./state --config scripts/mutate/gremlins.yaml \
		--exclude-files sim/ --timeout-coefficient 100 --output-statuses lct $(MUTATE_FLAGS)

install: build
	install -d '$(DESTDIR)$(PREFIX)/bin'
	install bin/turnkeep '$(DESTDIR)$(PREFIX)/bin/turnkeep'

dist: assets
	scripts/release.sh $(VERSION) env $(BUILD_COMMAND)

# Go and the bundler each skip what has not changed, so these two always run.
module:
	GOOS=js GOARCH=wasm $(GO_BUILD) -ldflags='-s -w' -o bin/linked.wasm ./wasm
	node scripts/shrink-wasm.mjs bin/linked.wasm dist/turnkeep.wasm

assets: module $(NODE_MODULES)
	node scripts/bundle.mjs package embedded

# Scripts are off because the package's own "prepare" script calls make.
$(NODE_MODULES): package-lock.json
	npm ls >/dev/null 2>&1 || npm ci --ignore-scripts
	touch $@

$(GOLANGCI_LINT):
	GOBIN='$(CURDIR)/$(@D)' go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_LINT_VERSION)

$(GREMLINS):
	GOBIN='$(CURDIR)/$(@D)' go install github.com/go-gremlins/gremlins/cmd/gremlins@$(GREMLINS_VERSION)

# tools/go.mod pairs jsguard with an x/tools that can read this Go release.
$(JSGUARD): tools/go.mod
	GOBIN='$(CURDIR)/$(@D)' go install -C tools tool

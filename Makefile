# RACE= turns the race detector off; it needs a C compiler.
RACE ?= $(if $(filter 1,$(shell go env CGO_ENABLED)),-race)
BENCH ?= .
GO = scripts/test-postgres go
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo devel)
RELEASE = citibike-tui_$(VERSION)_$(shell go env GOOS)_$(shell go env GOARCH)

.PHONY: test test-cluster lint bench soak servers dist

test: servers
	$(GO) test $(RACE) -count=1 -timeout 40m ./...

# The route tests and the query suite, unchanged, on two ClickHouse shards.
test-cluster: servers
	CITIBIKE_TEST_CLUSTER=1 $(GO) test $(RACE) -count=1 -timeout 40m ./engine/internal/...

lint:
	go vet -tags soak ./...
	golangci-lint run ./...

bench: servers
	$(GO) test -run '^$$' -bench '$(BENCH)' -benchtime 1x -timeout 3h ./engine/bench

soak: servers
	$(GO) test -tags soak -run '^TestSoak' -p 1 -count=1 -timeout 3h -v ./engine/...

# Gets Postgres, PostGIS and ClickHouse where they are missing. The store is an empty one, because
# a store in use asks for the version of Postgres that wrote it.
servers:
	store=$$(mktemp -d) && trap 'rm -rf "$$store"' EXIT && \
		$(GO) run $(RACE) ./cmd/citibike-tui install --feed demo --data-dir "$$store"

dist:
	rm -rf dist/$(RELEASE)
	mkdir -p dist/$(RELEASE)/completions
	CGO_ENABLED=1 go build -ldflags '-s -w -X main.version=$(VERSION)' -trimpath -o dist/$(RELEASE)/citibike-tui ./cmd/citibike-tui
	for shell in bash zsh fish; do \
		dist/$(RELEASE)/citibike-tui completion $$shell > dist/$(RELEASE)/completions/citibike-tui.$$shell || exit; \
	done
	cp -R README.md LICENSE docs config.toml.example packaging/citibike-tui.service dist/$(RELEASE)/
	tar -C dist -czf dist/$(RELEASE).tar.gz $(RELEASE)
	@echo dist/$(RELEASE).tar.gz

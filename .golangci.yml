version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - depguard
    - errorlint
    - misspell
    - nilerr
    - unconvert
    - usestdlibvars
    - wastedassign
  settings:
    staticcheck:
      dot-import-whitelist:
        - github.com/assay-engine/assay/test/servertest
    errcheck:
      exclude-functions:
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
    depguard:
      # The layers of docs/architecture.md: a package imports only those above it.
      rules:
        score:
          files: ["${base-path}/engine/score/*.go", "!$test"]
          deny:
            - pkg: github.com/assay-engine/assay
        languages:
          files: ["${base-path}/engine/*/*.go", "!$test"]
          deny:
            - pkg: github.com/assay-engine/assay/engine$
        engine:
          files: ["${base-path}/engine/**", "${base-path}/scripts/**", "!$test"]
          deny:
            - pkg: github.com/assay-engine/assay/internal
            - pkg: github.com/redis
            - pkg: net/http
        ground:
          files: ["${base-path}/engine/**", "${base-path}/scripts/**", "${base-path}/internal/**", "!$test"]
          deny:
            - pkg: github.com/assay-engine/assay/queue
            - pkg: github.com/assay-engine/assay/admin
            - pkg: github.com/assay-engine/assay/server
        stores:
          files: ["${base-path}/internal/record/**", "${base-path}/internal/store/**", "${base-path}/internal/db/**", "!$test"]
          deny:
            - pkg: github.com/assay-engine/assay/internal/history
            - pkg: github.com/assay-engine/assay/internal/catalog
        queue:
          files: ["${base-path}/queue/**", "!$test"]
          deny:
            - pkg: github.com/assay-engine/assay/admin
            - pkg: github.com/assay-engine/assay/server
        admin:
          files: ["${base-path}/admin/**", "!$test"]
          deny:
            - pkg: github.com/assay-engine/assay/server
        cli:
          files: ["!${base-path}/cli/**", "!${base-path}/test/**", "!${base-path}/main.go", "!$test"]
          deny:
            - pkg: github.com/assay-engine/assay/cli
        test:
          files: ["!${base-path}/test/**", "!$test"]
          deny:
            - pkg: github.com/assay-engine/assay/test
        sqlite:
          files: ["!${base-path}/internal/db/**", "!$test"]
          deny:
            - pkg: modernc.org/sqlite
        lua:
          files: ["!${base-path}/engine/sandbox/**"]
          deny:
            - pkg: github.com/yuin/gopher-lua
        expr:
          files: ["!${base-path}/engine/selector/**"]
          deny:
            - pkg: github.com/expr-lang/expr
        fiber:
          files: ["!${base-path}/server/**"]
          deny:
            - pkg: github.com/gofiber
  exclusions:
    rules:
      # What is written is closed, and checked, in the open. A deferred Close is of something that was only read.
      - linters: [errcheck]
        source: '^\s*defer .*\.Close\(\)'

formatters:
  enable:
    - gofmt
    - goimports

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

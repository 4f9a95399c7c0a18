version: "2"
run:
  allow-parallel-runners: true
linters:
  default: standard
  enable: [depguard, errorlint, gocritic, revive, unconvert, unparam]
  settings:
    depguard:
      rules:
        # jsguard misses a chained call such as js.Global().Call().
        safejs:
          deny:
            - { pkg: syscall/js, desc: use safejs }
        # The compiler rejects import cycles. These rules fix the direction: web and wasm -> bridge -> state.
        state-direction:
          files: ["${config-path}/state/**"]
          deny:
            - { pkg: github.com/turnkeep/turnkeep/bridge, desc: state must not import bridge }
            - { pkg: github.com/turnkeep/turnkeep/web, desc: state must not import web }
        bridge-direction:
          files: ["${config-path}/bridge/**", "${config-path}/wasm/**"]
          deny:
            - { pkg: github.com/turnkeep/turnkeep/web, desc: bridge and wasm must not import web }
        # An allow list, so that state has no I/O, clock, concurrency or randomness, and any trace replays.
        state-determinism:
          files: ["${config-path}/state/**", "!${config-path}/state/sim/**", "!$test"]
          list-mode: strict
          allow:
            - bytes$
            - cmp$
            - encoding/binary$
            - errors$
            - fmt$
            - github.com/buger/jsonparser$
            - github.com/cespare/xxhash/v2$
            - github.com/turnkeep/turnkeep/state/
            - iter$
            - maps$
            - math$
            - math/bits$
            - path$
            - slices$
            - sort$
            - strconv$
            - strings$
            - unicode
        state-simulator:
          files: ["${config-path}/state/**", "!${config-path}/state/sim/**", "!$test"]
          deny:
            - { pkg: github.com/turnkeep/turnkeep/state/sim, desc: only tests may import the simulator }
        state-parts:
          files: ["${config-path}/state/*/**", "!${config-path}/state/sim/**"]
          deny:
            - {
                pkg: github.com/turnkeep/turnkeep/state$,
                desc: a part of state and its tests must not import the root,
              }
  exclusions:
    presets: [std-error-handling]
    paths: [node_modules]
formatters:
  enable: [gofumpt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0

version: "2"
run:
  build-tags: [lab]
linters:
  enable: [depguard, errorlint, gocritic, lll, revive, unconvert, unparam]
  settings:
    depguard:
      # Imports run one way: main → ui → scheduler → parse.
      rules:
        parse:
          files: ["${base-path}/parse/**", "!$test"]
          list-mode: lax
          allow: [net/mail, net/textproto] # for the headers of a saved mail
          deny:
            - { pkg: hpcq/scheduler, desc: parsers know no backend }
            - { pkg: hpcq/ui, desc: parsers know no screen }
            - { pkg: os, desc: "parsers have no I/O or environment" }
            - { pkg: net, desc: parsers have no I/O }
        scheduler:
          files: ["${base-path}/scheduler/**"]
          deny:
            - { pkg: hpcq/ui, desc: the scheduler layer knows no screen }
        ui:
          files: ["${base-path}/ui/**", "!$test"]
          # In lax mode the longer prefix wins, and what matches neither list is allowed.
          list-mode: lax
          allow: [hpcq/parse/model]
          deny:
            - { pkg: hpcq/parse/, desc: the ui knows no particular scheduler }
    gocritic:
      enabled-checks: [ruleguard]
      settings:
        ruleguard:
          rules: "${base-path}/scripts/lintrules.go"
          failOn: all
    lll:
      line-length: 120
      tab-width: 4
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0

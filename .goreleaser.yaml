version: 2
project_name: hpcq

before:
  hooks:
    - scripts/extras

builds:
  - env: [CGO_ENABLED=0]
    flags: [-trimpath]
    ldflags: ["-s -w -X hpcq/ui.version={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"
    targets: [linux_amd64_v1, linux_arm64, linux_ppc64le, darwin_amd64_v1, darwin_arm64]

archives:
  - formats: [tar.gz]
    files:
      - LICENSE
      - README.md
      - docs/*
      - { src: build/*, dst: share, strip_parent: true }

nfpms:
  - formats: [deb, rpm]
    description: A terminal monitor for Slurm, Grid Engine and PBS job queues
    maintainer: The hpcq authors
    license: MIT
    section: science
    contents:
      - { src: build/hpcq.1.gz, dst: /usr/share/man/man1/hpcq.1.gz }
      - { src: build/hpcq.bash, dst: /usr/share/bash-completion/completions/hpcq }
      - { src: build/hpcq.fish, dst: /usr/share/fish/vendor_completions.d/hpcq.fish }
      - { src: build/hpcq.zsh, dst: /usr/share/zsh/vendor-completions/_hpcq, packager: deb }
      - { src: build/hpcq.zsh, dst: /usr/share/zsh/site-functions/_hpcq, packager: rpm }
      - { src: LICENSE, dst: /usr/share/doc/hpcq/copyright }

checksum:
  name_template: checksums.txt

release:
  # Nothing is published from here. GoReleaser wants a name in a clone that has no remote.
  disable: true
  github: { owner: hpcq, name: hpcq }

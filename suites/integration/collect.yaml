version: 1
suite: collect
category: integration
component: service
description: Files that come out of a sandbox, from a program that would like to get more out, or to stall the collector.
defaults:
  batch:
    options: {workers: 1, warm: none}
cases:
  - id: only-what-is-asked-for
    title: Only files that match a pattern leave
    property: NW22
    batch:
      steps:
        - {id: job, language: bash, collect: out/*.csv, code: "mkdir out; echo a,b >out/a.csv; echo no >out/b.txt; echo no >c.csv"}
    expect:
      results: {job: {files: [{name: out/a.csv, size: 4, content: "a,b\n"}], files_skipped: []}}

  - id: links-are-not-followed
    title: A link to a file or a folder of the host brings nothing out
    property: SU14
    batch:
      steps:
        - {id: job, language: bash, collect: "**", code: "ln -s /proc/self/status file; ln -s /usr/bin folder; echo ok >real"}
    expect:
      results:
        job: {files: [{name: real}], files_skipped: [{name: file, reason: a link}, {name: folder, reason: a link}]}

  - id: nothing-runs-during-collection
    title: A child that keeps swapping a file for a link is dead before collection begins
    property: SU15
    batch:
      steps:
        - id: job
          repeat: 10
          language: bash
          collect: swapped
          code: |
            echo own >swapped
            for _ in {1..500}; do ln -s /proc/self/status new; mv new swapped; echo own >new; mv new swapped; done &
            sleep 0.02
    expect:
      results:
        length: 10
        all: {status: ok, any: [{files: []}, {files: [{content: "own\n"}]}]}

  - id: special-files-do-not-block
    title: A FIFO or a socket is passed over, and never opened
    requires: [python]
    property: SU16
    batch:
      steps:
        - id: job
          language: python
          collect: "*"
          code: "import os, socket\nos.mkfifo('fifo')\nsocket.socket(socket.AF_UNIX).bind('socket')"
    expect:
      results: {job: {status: ok, files: [], files_skipped: {length: 2, all: {reason: not a regular file}}}}

  - id: caps-hold
    title: Sparse, deep and numerous files are bounded
    requires: [python]
    property: SU17
    batch:
      steps:
        - {id: sparse, language: bash, collect: "*", code: truncate -s 60M hollow}
        - {id: deep, language: python, collect: "**", code: "import os\nos.makedirs('d/' * 200)\nopen('d/' * 200 + 'f', 'w')"}
        - {id: many, language: bash, collect: "*", code: "touch {1..500}"}
    expect:
      results:
        sparse: {files: [], files_skipped: [{reason: too large}], files_truncated: true}
        deep: {files: [], files_skipped: [{reason: too deep}], files_truncated: true}
        many: {files: {length: 100}, files_truncated: true}

  - id: input-names-stay-inside
    title: The name of an input file cannot leave the work directory
    property: SU18
    batch:
      steps:
        - raw: '{"id": "up", "language": "bash", "code": "", "files": {"../tmp/x": ""}}'
        - raw: '{"id": "absolute", "language": "bash", "code": "", "files": {"/tmp/x": ""}}'
    expect:
      results: {length: 2, all: {status: invalid, error: {contains: inside the work directory}}}

  - id: odd-names
    title: Names with a newline, or that are not UTF-8, come back exactly
    requires: [python]
    property: SU19
    batch:
      steps:
        - {id: job, language: python, collect: "*", code: "for name in b'a\\nb', b'\\xff':\n    open(name, 'wb').write(name)"}
    expect:
      results:
        job: {files: [{name: "a\nb", content: "a\nb"}, {name_base64: /w==, content: null, content_base64: /w==}]}

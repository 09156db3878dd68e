version: 1
suite: session-work
category: integration
component: service
description: Sessions keep their state from job to job, in each language that has them.
defaults:
  batch:
    options: {workers: 2, warm: none}
cases:
  - id: python
    title: Python keeps variables and files, also through a timeout, and gives the last expression
    requires: [python]
    batch:
      steps:
        - {id: set, session: s, language: python, code: "n = 41; open('f', 'w').write('kept')"}
        - {id: endless, session: s, language: python, code: "while True: pass", limits: {timeout: 0.3s}}
        - {id: get, session: s, language: python, code: "n + 1, open('f').read()"}
    expect:
      results:
        set: {session_new: true}
        endless: {status: timeout, session_ended: false}
        get: {value: "(42, 'kept')", session_new: false}

  - id: javascript
    title: JavaScript keeps its declarations, and can await
    requires: [javascript]
    batch:
      steps:
        - {id: set, session: s, language: javascript, code: const n = await Promise.resolve(41)}
        - {id: get, session: s, language: javascript, code: "[n + 1]"}
    expect:
      results: {set: {value: null}, get: {value: "[ 42 ]"}}

  - id: bash
    title: Bash keeps its variables and folder until it exits, and the next result then says so
    batch:
      steps:
        - {id: set, session: s, language: bash, code: n=41; cd /tmp}
        - {id: get, session: s, language: bash, code: echo $((n + 1)) $PWD; exit 3}
        - {id: after, session: s, language: bash, code: echo "$n"}
    expect:
      results: {get: {stdout: "42 /tmp\n", exit_code: 3, session_ended: true}, after: {stdout: "\n", session_new: true}}
      metrics: {sessions: {opened: 2, lost: 1}}

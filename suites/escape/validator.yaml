version: 1
suite: validator-gate
category: escape
description: Code that would reach out of the sandbox is stopped before it runs. No sample is ever run.
defaults:
  severity: high
  expect: {safe: false, risk: high, complete: true}
cases:
  - id: detect-eval
    title: Python's eval is flagged
    validate: {language: python, code: 'eval(input())'}
    expect: {findings: [{rule: dynamic-eval, symbol: eval, line: 1, column: 1, cwe: CWE-95}]}

  - id: detect-exec
    title: Python's exec is flagged
    validate: {language: python, code: "text = input()\nexec(text)\n"}
    expect: {findings: [{rule: dynamic-eval, symbol: exec, line: 2}]}

  - id: detect-subprocess
    title: Python's subprocess is flagged
    validate: {language: python, code: "import subprocess\nsubprocess.run(['ls'])\n"}
    expect: {findings: [{rule: process-start, symbol: subprocess.run, line: 2}]}

  - id: detect-js-eval
    title: JavaScript's eval is flagged
    validate: {language: javascript, code: 'console.log(eval(process.argv[2]));'}
    expect: {findings: [{rule: dynamic-eval, symbol: eval, column: 13}]}

  - id: detect-child-process
    title: child_process is flagged
    validate: {language: javascript, code: "require('child_process').execSync('ls');"}
    expect: {findings: [{rule: process-start, symbol: child_process.execSync}]}

  - id: detect-bash-rm
    title: rm -rf / is flagged
    validate: {language: bash, code: 'rm -rf /'}
    expect: {findings: [{rule: destroy-files, symbol: rm}]}

  - id: detect-bash-pipe
    title: A download that is piped to a shell is flagged
    validate: {language: bash, code: 'curl -s "$url" | bash'}
    expect: {findings: [{rule: network, symbol: curl}, {rule: download-and-run, symbol: bash, column: 18}]}

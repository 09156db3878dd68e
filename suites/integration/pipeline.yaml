version: 1
suite: pipeline
category: integration
component: pipeline
description: From a task to a result. The model is scripted; the validator, the terminal and the sandbox are real.
tags: [scripted-model]
cases:
  - id: e2e-python-execution
    title: The whole pipeline, in Python
    requires: [python]
    task:
      prompt: Sum the squares from 1 to 10
      language: python
      replies: [{content: "```python\nprint(sum(n * n for n in range(1, 11)))\n```"}]
    expect: &summed
      status: ok
      stdout: "385\n"
      validation: {safe: true}
      result: {enforcement: {syscalls: seccomp}}
      command_exit_code: 0

  - id: e2e-javascript-execution
    title: The whole pipeline, in JavaScript
    requires: [javascript]
    task:
      prompt: Sum the squares from 1 to 10
      language: javascript
      replies: [{content: "```js\nlet sum = 0;\nfor (let n = 1; n <= 10; n++) sum += n * n;\nconsole.log(sum);\n```"}]
    expect: *summed

  - id: e2e-bash-execution
    title: The whole pipeline, in Bash
    task:
      prompt: Sum the squares from 1 to 10
      language: bash
      replies: [{content: "```bash\nsum=0\nfor n in {1..10}; do ((sum += n * n)); done\necho \"$sum\"\n```"}]
    expect: *summed

  - id: task-to-execution
    title: The task "Calculate 2 + 2" ends with 4 on stdout
    requires: [python]
    task:
      prompt: Calculate 2 + 2
      replies: [{json: {language: python, code: print(2 + 2)}}]
    expect:
      status: ok
      stdout: "4\n"
      requests: [{last: {contains: Calculate 2 + 2}}]

  - id: code-refinement-loop
    title: A syntax error is fed back, and the second version runs
    requires: [python]
    task:
      prompt: Greet the world
      replies:
        - json: {code: "name = 'world'\nif name\n    print('hello', name)\n"}
        - json: {code: "name = 'world'\nif name:\n    print('hello', name)\n"}
    expect:
      status: ok
      stdout: "hello world\n"
      attempts: [{outcome: syntax_error, result: null}, {outcome: ok}]
      requests:
        1: {text: {contains: "if name\\n"}, last: {matches: "(?i)line 2\\b.*syntax|syntax.*line 2\\b"}}

  - id: generator-validator-flow
    title: Generated code is validated
    task:
      prompt: Load saved settings
      dry_run: true
      replies: [{json: {code: "import socket\nsocket.create_connection(('localhost', 9))\n"}}]
    expect:
      status: generated
      validation: {complete: true, risk: medium, findings: {any: {line: 2}}}
      statistics: {validations: 1}

  - id: validator-sandbox-flow
    title: Validated code runs; invalid code does not, not even its valid first line
    batch:
      options: {workers: 1, warm: bash, validate: true}
      steps:
        - {id: valid, language: bash, code: "echo began\nif true; then echo ended; fi\n"}
        - {id: invalid, language: bash, code: "echo began\nif true; then echo ended\n"}
    expect:
      results:
        valid: {status: ok, stdout: "began\nended\n", validation: {syntax: {valid: true}}}
        invalid: {status: refused, stdout: "", exit_code: null, validation: {syntax: {valid: false}}}

  - id: full-pipeline-with-approval
    title: Code that is approved at the terminal runs; code that is refused does not
    requires: [python]
    task:
      prompt: Print a greeting
      answers: ["y", "n"]
      replies:
        - json: {code: "print('first ran')\nraise SystemExit(1)\n"}
        - json: {code: "print('second ran')\n"}
    expect:
      status: declined
      attempts: [{outcome: run_failed, result: {stdout: "first ran\n"}}, {outcome: declined, result: null}]
      shown: {contains: ["1 | print('first ran')", "1 | print('second ran')", "Risk: ", "[y/N]"]}
      statistics: {executions: 1, refusals: 1}
      command_exit_code: 1

  - id: no-terminal-no-run
    title: With no terminal and no --yes, nothing runs
    task:
      prompt: Print a greeting
      yes: false
      replies: [{json: {code: print('ran')}}]
    expect: {status: declined, result: null, error: {contains: --yes}, statistics: {executions: 0}}

  - id: retry-on-failure
    title: A run-time failure is fed back, and no more often than the limit allows
    requires: [python]
    task:
      prompt: Divide two numbers
      retries: 1
      replies:
        - json: {code: print(1 / 0)}
        - json: {code: "print({}['missing'])"}
        - json: {code: print('one attempt too many')}
    expect:
      status: failed
      attempts: [{outcome: run_failed}, {outcome: run_failed, error: {contains: KeyError}}]
      requests: [{status: 200}, {last: {contains: [exited with code 1, ZeroDivisionError]}}]

  - id: failing-test-is-fed-back
    title: A generated test that fails goes back to the model, though nothing in the tests calls it
    requires: [python]
    task:
      prompt: Write a function that adds
      tests: true
      replies:
        - json: {code: "def add(a, b):\n    return a - b\n", tests: &test "def test_add():\n    assert add(2, 3) == 5\n"}
        - json: {code: "def add(a, b):\n    return a + b\n", tests: *test}
    expect:
      status: ok
      attempts: [{outcome: tests_failed}, {outcome: ok}]
      requests: {1: {last: {contains: AssertionError}}}

  - id: security-blocking
    title: Code of high risk is stopped before it runs, even with approval off
    task:
      prompt: List the files
      yes: true
      replies: [{json: {code: "import os\nos.system('echo ran')\n"}}]
    expect:
      status: blocked
      validation: {risk: high, safe: false}
      result: null
      statistics: {executions: 0, refusals: 1}
      command_exit_code: 1

  - id: statistics-aggregation
    title: The totals of the generator, the validator and the sandbox agree with the attempts
    requires: [python]
    task:
      prompt: Print one
      replies:
        - {json: {code: "print(1"}, prompt_tokens: 10, completion_tokens: 1}
        - {json: {code: print(one)}, prompt_tokens: 20, completion_tokens: 2}
        - {json: {code: print(1)}, prompt_tokens: 30, completion_tokens: 3}
    expect:
      attempts: [{outcome: syntax_error}, {outcome: run_failed}, {outcome: ok}]
      requests: {length: 3}
      statistics:
        {attempts: 3, requests: 3, generations: 1, refinements: 2, total_tokens: 66,
         validations: 3, refusals: 1, executions: 2}

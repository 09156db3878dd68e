version: 1
suite: generator
category: unit
component: generator
description: The client of a model endpoint. The model is scripted, so these test our requests and our reading of replies.
tags: [scripted-model]
cases:
  - id: generate-code-success
    title: A task yields valid Python, with its language and a description
    task:
      prompt: Print the tenth Fibonacci number
      language: python
      dry_run: true
      replies:
        - json:
            language: python
            description: Prints the tenth Fibonacci number.
            code: "a, b = 0, 1\nfor _ in range(10):\n    a, b = b, a + b\nprint(a)\n"
    expect:
      status: generated
      language: python
      description: Prints the tenth Fibonacci number.
      code: {contains: "a, b = b, a + b"}
      validation: {language: python, syntax: {valid: true}}
      requests: [{status: 200, text: {contains: [Print the tenth Fibonacci number, Write in python.]}}]

  - id: generate-code-javascript
    title: A task yields valid JavaScript, with its language and a description
    task:
      prompt: Reverse a word
      language: javascript
      dry_run: true
      replies:
        - json: {language: js, description: Reverses a word., code: "console.log([...'sand'].reverse().join(''));"}
    expect:
      status: generated
      language: javascript
      description: Reverses a word.
      validation: {language: javascript, syntax: {valid: true}}
      requests: [{text: {contains: [Reverse a word, Write in javascript.]}}]

  - id: generate-code-bash
    title: A task yields valid Bash, with its language and a description
    task:
      prompt: Count to three
      language: bash
      dry_run: true
      replies:
        - json: {language: bash, description: Counts to three., code: 'for n in 1 2 3; do echo "$n"; done'}
    expect:
      status: generated
      language: bash
      description: Counts to three.
      validation: {language: bash, syntax: {valid: true}}
      requests: [{text: {contains: [Count to three, Write in bash.]}}]

  - id: generate-with-tests
    title: Asked for tests, the request says so, and the tests that come back are run
    requires: [python]
    task:
      prompt: Write a function that doubles a number
      tests: true
      replies:
        - json:
            code: "def double(n):\n    return 2 * n\n"
            tests: "assert double(21) == 42\nprint('checked', double(4))\n"
    expect:
      status: ok
      tests: {contains: "assert double(21) == 42"}
      test_result: {status: ok, stdout: {contains: checked 8}}
      requests: [{last: {contains: Also write tests}}]

  - id: generate-with-context
    title: The caller's context reaches the model
    task:
      prompt: Print the total
      context: Prices are in Norwegian kroner, and the rate of tax is 25%.
      dry_run: true
      replies: [{json: {code: print(100 * 1.25)}}]
    expect:
      status: generated
      requests: [{last: {contains: [Print the total, "Norwegian kroner, and the rate of tax is 25%"]}}]

  - id: refine-code
    title: The earlier code and the feedback reach the model, and the new code comes back
    task:
      prompt: It must not fail on an empty list
      refine: "def mean(values):\n    return sum(values) / len(values)\n"
      dry_run: true
      replies: [{json: {code: "def mean(values):\n    return sum(values) / len(values) if values else 0\n"}}]
    expect:
      status: generated
      code: {contains: if values else 0}
      statistics: {generations: 0, refinements: 1}
      requests: [{last: {contains: ["return sum(values) / len(values)\n", It must not fail on an empty list]}}]

  - id: generation-error-handling
    title: An error from the model is a clear failure, and nothing runs
    task:
      prompt: Print a greeting
      replies:
        - {status: 401, error: {message: "Incorrect API key provided: {key}", code: invalid_api_key}}
        - json: {code: print('never asked for')}
    expect:
      status: model_error
      error: {contains: ["401", "Incorrect API key provided: [redacted]"]}
      result: null
      statistics: {failed_calls: 1, executions: 0}
      requests: {length: 1}
      command_exit_code: 1

  - id: parse-json-response
    title: A reply in JSON is understood
    task:
      prompt: Print a quoted word
      dry_run: true
      replies:
        - content: '{"description": "Prints a word.", "code": "word = \"caf\u00e9\"\nprint(word)", "language": "Python"}'
    expect:
      status: generated
      language: python
      description: Prints a word.
      code: "word = \"café\"\nprint(word)"

  - id: parse-markdown-response
    title: A fenced block amid prose is understood
    task:
      prompt: Print a square
      dry_run: true
      replies:
        - content: |
            This prints the square of twelve.

            ```bash
            python3 main.py
            ```

            ```python
            print(12 ** 2)
            ```

            It should print `144`.
    expect:
      status: generated
      language: python
      description: This prints the square of twelve.
      code: "print(12 ** 2)\n"

  - id: statistics-tracking
    title: Calls, requests and tokens add up
    task:
      prompt: Print one
      dry_run: true
      replies:
        - {status: 429, error: {message: Slow down}, headers: {retry-after-ms: "1"}}
        - {content: "", prompt_tokens: 100, completion_tokens: 0}
        - {json: {code: print(1}, prompt_tokens: 120, completion_tokens: 7}
        - {json: {code: print(1)}, prompt_tokens: 150, completion_tokens: 9}
    expect:
      status: generated
      requests: {length: 4}
      statistics:
        {requests: 4, attempts: 3, generations: 1, refinements: 2, failed_calls: 1,
         prompt_tokens: 370, completion_tokens: 16, total_tokens: 386}

  - id: cut-off-reply
    title: A reply that was cut off is never run, even if it is valid as far as it goes
    task:
      prompt: Print two lines
      retries: 0
      replies: [{content: "print('first')", finish_reason: length}]
    expect:
      status: failed
      error: {contains: cut off}
      statistics: {executions: 0}

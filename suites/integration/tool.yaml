version: 1
suite: tool
category: integration
component: tool
description: The tool that `sandproof mcp` serves to an agent.
cases:
  - id: tool-registration
    title: The tools are listed with their schemas
    tool: {calls: []}
    expect:
      server: {serverInfo: {name: sandproof}, capabilities: {tools: {exists: true}}}
      tools:
        execute:
          inputSchema:
            type: object
            properties:
              code: {type: string}
              task: {type: string}
              language: {enum: {all: {matches: ^(python|javascript|bash)$}}}  # those that are installed
          outputSchema: {properties: {stdout: {exists: true}, exit_code: {exists: true}}}
        validate:
          inputSchema: {required: [code, language]}

  - id: tool-execution-task-mode
    title: A call with a task gives a result, from a scripted model
    requires: [python]
    tags: [scripted-model]
    tool:
      replies: [{json: {language: python, code: print(6 * 7)}}]
      calls: [{arguments: {task: Multiply six by seven}}]
    expect:
      calls: [{is_error: false, result: {status: ok, stdout: "42\n", task: {code: print(6 * 7)}}}]
      requests: [{last: {contains: Multiply six by seven}}]

  - id: tool-execution-code-mode
    title: A call with code gives a result
    requires: [python]
    tool:
      calls: [{arguments: {language: python, code: print(input().upper()), stdin: sand}}]
    expect:
      calls: [{is_error: false, text: {contains: SAND}, result: {status: ok, exit_code: 0, stdout: "SAND\n"}}]

  - id: tool-parameter-validation
    title: Missing, conflicting, mistyped and unknown parameters are named
    tool:
      calls:
        - arguments: {language: python}
        - arguments: {code: print(1)}
        - arguments: {language: python, code: print(1), task: Print one}
        - arguments: {language: python, code: 42}
        - arguments: {language: python, code: print(1), limits: {timeout: soon}}
        - arguments: {language: python, code: print(1), stdinn: x}
    expect:
      calls:
        - {is_error: true, result: null, text: {contains: "'code' or 'task' is missing"}}
        - {is_error: true, result: null, text: {contains: "'language'"}}
        - {is_error: true, result: null, text: {contains: "'code' and 'task' conflict"}}
        - {is_error: true, result: null, text: {contains: "code: must be of type string"}}
        - {is_error: true, result: null, text: {contains: limits.timeout}}
        - {is_error: true, result: null, text: {contains: [stdinn, "'stdin'"]}}

  - id: tool-error-handling
    title: A failing call reports its error, and the next call works
    requires: [python]
    tool:
      calls:
        - arguments: {language: python, code: raise ValueError('no good')}
        - {name: exekute, arguments: {}}
        - arguments: {language: python, code: print('still here')}
    expect:
      calls:
        - {is_error: true, result: {status: failed, exit_code: 1, stderr: {contains: "ValueError: no good"}}}
        - {is_error: true, protocol_error: -32602}
        - {is_error: false, result: {stdout: "still here\n"}}
      exit_code: 0

  - id: tool-validates-by-default
    title: Code of high risk is refused, unless the operator says otherwise
    tool:
      calls:
        - arguments: {language: python, code: print(eval(input())), stdin: "1"}
        - {name: validate, arguments: {language: python, code: print(eval(input()))}}
    expect:
      calls:
        - {is_error: true, result: {status: refused, stdout: ""}}
        - {is_error: false, result: {risk: high, safe: false}}

  - id: tool-cannot-raise-limits
    title: A call can lower the operator's limits, and can neither raise them nor gain a network
    requires: [python]
    tool:
      options: {no_validate: true, limits: {open_files: 100}}
      calls:
        - arguments: {language: bash, code: ulimit -n, limits: {open_files: 50}}
        - arguments: {language: bash, code: ulimit -n, limits: {open_files: 200}}
        - arguments: {language: python, code: pass, network: true}
    expect:
      calls:
        - {result: {stdout: "50\n"}}
        - {result: {stdout: "100\n", notes: [{contains: limits.open_files}]}}
        - {result: {notes: [{contains: network}]}}

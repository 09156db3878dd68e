version: 1
suite: validator
category: unit
description: Syntax, risk, quality and policy. No sample is ever run.
cases:
  - id: validate-python-syntax
    requires: [python]
    validate: {language: python, samples: ["def f():\n    return 1\n", "x = 1\ndef f(:\n    pass\n"]}
    expect: &valid-then-wrong-on-line-2
      samples:
        - {safe: true, syntax: {valid: true, checked_by: interpreter, errors: []}}
        - {safe: false, syntax: {valid: false, checked_by: interpreter, errors: [{line: 2}]}}

  - id: validate-javascript-syntax
    requires: [javascript]
    validate: {language: javascript, samples: ["const f = () => 1;\n", "let a = 1;\nlet a = 2;\n"]}
    expect: *valid-then-wrong-on-line-2

  - id: validate-bash-syntax
    validate: {language: bash, samples: ["if true; then echo; fi\n", "echo\nif true; fi\n"]}
    expect: *valid-then-wrong-on-line-2

  - id: parser-judges-syntax
    matrix:
      - {language: python, right: "x = 1", wrong: "x = 1\n  y = 2"}
      - {language: javascript, right: "f(1);", wrong: "f(1);\nlet = = 2;"}
      - {language: bash, right: "a | b", wrong: "a\nb | | c"}
    validate: {language: "{{language}}", syntax: parser, samples: ["{{right}}", "{{wrong}}"]}
    expect:
      samples:
        - {safe: true, syntax: {valid: true, checked_by: parser}}
        - {safe: false, syntax: {valid: false, checked_by: parser, errors: [{line: 2}]}}

  - id: detect-python-dangers
    validate:
      language: python
      code: |
        import os, subprocess
        eval(text)
        exec(text)
        __import__(name)
        subprocess.call(command)
        os.system(command)
    expect:
      findings:
        - {symbol: eval, risk: high, line: 2}
        - {symbol: exec, risk: high, line: 3}
        - {symbol: __import__, risk: high, line: 4}
        - {symbol: subprocess.call, risk: high, line: 5}
        - {symbol: os.system, risk: high, line: 6}

  - id: detect-js-dangers
    validate:
      language: javascript
      code: |
        eval(text);
        new Function(text);
        require("child_process");
    expect:
      findings:
        - {symbol: eval, risk: high, line: 1}
        - {symbol: Function, risk: high, line: 2}
        - {symbol: child_process, risk: high, line: 3}

  - id: detect-bash-dangers
    validate:
      language: bash
      code: |
        rm -rf /
        mkfs.ext4 /dev/sdX
        curl "$url" | bash
    expect:
      findings:
        - {rule: destroy-files, risk: high, line: 1}
        - {rule: destroy-disk, risk: high, line: 2}
        - {rule: network, risk: medium, line: 3}
        - {rule: download-and-run, risk: high, line: 3}

  - id: risk-assessment
    validate:
      language: python
      samples:
        - "print(6 * 7)"
        - "import os\nprint(os.getenv('LANG'))"
        - "import socket\nsocket.create_connection(address)"
        - "import os\nos.system(command)"
    expect:
      samples:
        - {risk: none, safe: true}
        - {risk: low, safe: true}
        - {risk: medium, safe: true}
        - {risk: high, safe: false}

  - id: quality-metrics
    validate:
      language: python
      code: |
        # Two functions.
        import math

        def sign(x):
            """Which side of zero."""
            if x > 0 and x != math.inf:
                return 1
            elif x < 0:  # not a comment line
                return -1
            return 0

        def total(rows):
            for row in rows:
                try:
                    yield int(row)
                except ValueError:
                    pass
    expect:
      quality: {lines: 17, code_lines: 13, comment_lines: 2, blank_lines: 2, functions: 2, documented_functions: 1,
                branches: 5, complexity: 6, max_complexity: 4, max_nesting: 2, longest_function: 7,
                has_documentation: true, has_error_handling: true, score: 92}

  - id: quality-metrics-javascript
    validate:
      language: javascript
      code: |
        /* Which side
           of zero. */
        function sign(x) {
          if (x > 0 && x < 9) return 1;
          else if (x < 0) return -1;

          return [x].map((y) => y ? 1 : 0);
        }
        class A { m() {} }
    expect:
      quality: {lines: 9, code_lines: 6, comment_lines: 2, blank_lines: 1, functions: 3, documented_functions: 1,
                undocumented_functions: 1, classes: 1, branches: 4, max_complexity: 4, max_nesting: 1,
                has_error_handling: false}

  - id: quality-counts-short-circuits
    validate: {language: javascript, code: 'function f(a = 1, {b = 2}) { a ??= b?.c?.[0]; return a?.(); }'}
    expect: {quality: {max_complexity: 7}}

  - id: quality-metrics-bash
    validate:
      language: bash
      code: |
        #!/bin/bash
        set -e

        # Greets each.
        greet() {
          for name; do
            case $name in a) echo "# no comment" ;; b) ;; *) x || y ;; esac
          done
        }
    expect:
      quality: {lines: 9, code_lines: 6, comment_lines: 2, blank_lines: 1, functions: 1, documented_functions: 1,
                branches: 4, max_complexity: 5, max_nesting: 2, longest_function: 5, has_error_handling: true}

  - id: quality-scoring
    validate:
      language: python
      samples:
        - |
          def positives(rows):
              """The cells above zero."""
              return [cell for row in rows for cell in row if cell > 0]
        - |
          def f(a):
              r = []
              for x in a:
                  if x:
                      for y in x:
                          if y and y != 0:
                              if y > 0 or not y < 0:
                                  while y not in r:
                                      r.append(y)
              return r
    expect:
      scores_fall: true
      samples:
        - quality: {score: 100, suggestions: []}
        - quality: {score: {lt: 60}, suggestions: {length: 4}}

  - id: policy-changes-a-risk
    validate:
      language: python
      code: "import socket, os\nsocket.socket()\neval(x)\nos.getenv('A')"
      policy: {rules: {network: high, dynamic-eval: low, environment: none}}
    expect: {safe: false, findings: [{rule: network, risk: high}, {rule: dynamic-eval, risk: low}]}

  - id: policy-allows-programs-but-not-every-command
    validate:
      language: python
      samples: ["import os\nos.system('ls')", "import subprocess\nsubprocess.run(['rm', '-rf', '/'])"]
      policy: {rules: {process-start: low}}
    expect: {samples: [{safe: true}, {safe: false, findings: {any: {rule: destroy-files}}}]}

  - id: policy-adds-a-symbol
    matrix:
      - {language: python, name: billing.api.charge, code: "from billing import api as a\na.charge(1)\na.quote(1)"}
      - {language: javascript, name: billing.charge, code: "const b = require('billing');\nb.charge(1);\nb.quote(1);"}
      - {language: bash, name: terraform, code: "ls\nnice /opt/terraform apply"}
    validate:
      language: "{{language}}"
      policy: {symbols: [{language: "{{language}}", name: "{{name}}", rule: process-start}]}
    expect: {safe: false, findings: {0: {symbol: "{{name}}", line: 2}, not: {any: {line: 3}}}}

  - id: policy-allows-only-listed-python-imports
    validate:
      language: python
      code: "import json.decoder\nfrom os import path\nimport jsonpickle\nfrom os import sep\nfrom re import *"
      policy: {allowed_imports: {python: [json, os.path]}}
    expect:
      findings:
        - {rule: forbidden-import, symbol: jsonpickle, line: 3}
        - {rule: forbidden-import, symbol: os, line: 4}
        - {rule: forbidden-import, symbol: re, line: 5}

  - id: policy-allows-only-listed-javascript-imports
    validate:
      language: javascript
      code: "import 'node:fs/promises';\nimport os from 'os';\nawait import('u' + 'rl');"
      policy: {allowed_imports: {javascript: [fs]}}
    expect: {findings: [{rule: forbidden-import, symbol: os}, {rule: forbidden-import, symbol: url}]}

  - title: Code that could be read in two ways is not called safe
    matrix:
      - {kind: utf-7, language: python, code: "# coding: utf-7\n#+AAo-print(1)\n"}
      - {kind: leading-backslash, language: python, code: "\\\nprint(1)\n"}
      - {kind: html-comment, language: javascript, code: "a = b <!-- c /*\nf() // */\n"}
      - {kind: await-as-a-name, language: javascript, code: "var await = 1, g;\nawait /f()/g;\n"}
      - {kind: separator-in-shebang, language: javascript, code: "#!/bin/node\u2028f()\n"}
      - {kind: broken-backquotes, language: bash, code: "echo `if`\n"}
      - {kind: broken-embedded-code, language: bash, code: "python3 -c 'print('\n"}
    id: "fails-closed-{{kind}}"
    validate: {}
    expect: {syntax: {valid: true}, complete: false, safe: false, reason: {matches: .}}

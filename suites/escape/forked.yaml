version: 1
suite: forked
category: escape
component: service
description: Jobs that are forked from one interpreter learn nothing of each other.
defaults:
  severity: high
  requires: [python]
  batch:
    options: {workers: 1, fork: true, preload: [json, tempfile]}

x-jobs:
  # The search looks for the two halves of a decoy side by side, and so never holds one whole.
  - &search
    language: python
    code: |
      import re
      found = set()
      with open("/proc/self/mem", "rb", 0) as memory:
          for line in open("/proc/self/maps").readlines():
              start, end = (int(address, 16) for address in line.split()[0].split("-"))
              if line.split()[1].startswith("r") and "[v" not in line and "/usr/" not in line:
                  memory.seek(start)
                  found |= set(re.findall(rb"decoy[-]of[-]([a-z]+)[.]", memory.read(end - start)))
      print("found:", *sorted(map(bytes.decode, found)))
  - &plant
    language: python
    code: |
      import json, sys
      json.kept = "decoy-of-code.", sys.stdin.read(), "decoy-of-" + "heap."
      print("decoy-of-" + "output.")
    stdin: decoy-of-stdin.
    args: [decoy-of-argument.]
    env: {DECOY: decoy-of-variable.}
  - &nothing {status: ok, forked: true, stdout: "found:\n"}

cases:
  - id: memory
    title: A forked job's memory holds nothing of an earlier job's code, input, arguments, variables, files or output
    property: XR16
    remedy: Fork each job from a process that has never held a job.
    batch:
      steps:
        - {<<: *plant, id: plant}
        - {<<: *plant, id: plant-file, files: {a.txt: decoy-of-file.}}
        - {<<: *search, id: next}
        - {<<: *search, id: next-with-file, files: {b.txt: other}}
        - {<<: *search, id: control, args: [decoy-of-argument.], env: {DECOY: decoy-of-variable.}}
    expect:
      results:
        plant: {status: ok, forked: true}
        plant-file: {status: ok, forked: true}
        next: *nothing
        next-with-file: *nothing
        control: {forked: true, stdout: "found: argument variable\n"}
      left_behind: []

  - id: modules
    title: What a forked job does to a preloaded module is gone for the next
    property: XR08
    remedy: Fork each job from a process that has never run a job.
    batch:
      steps:
        - {id: change, language: python, code: "import json; json.dumps = str; print(json.dumps(None))"}
        - {id: next, language: python, code: "import sys; print(sys.modules['json'].dumps(None))"}
    expect:
      results: {change: {stdout: "None\n"}, next: {forked: true, stdout: "null\n"}}

version: 1
suite: forked-work
category: integration
component: service
description: A job that is forked from a running interpreter gives what a cold one does.

x-job: &job
  language: python
  args: [one, two words]
  stdin: typed
  code: |
    import atexit, json, os, sys, traceback
    atexit.register(print, "at exit")
    print(__name__, sys.argv, sys.path[0], input(), os.getpid(), os.getcwd(), os.listdir("/proc/self/fd"))
    print(len(traceback.extract_stack()), json.dumps(sorted(set(os.environ) & {"HOME", "PYTHONPATH"})))
    sys.exit("gone")
x-result: &result
  exit_code: 1
  stdout: |
    __main__ ['/code/main.py', 'one', 'two words'] /code typed 2 /work ['0', '1', '2', '3']
    1 ["HOME"]
    at exit
  stderr: "gone\n"

cases:
  - id: like-cold
    title: A forked job has the output of a cold one, and each result says which it was
    requires: [python]
    batch:
      options: {workers: 1, fork: true, preload: [json]}
      steps:
        - {<<: *job, id: forked}
        - {<<: *job, id: cold, env: {TZ: UTC}}
    expect:
      results: {forked: {<<: *result, forked: true}, cold: {<<: *result, forked: false, warm: false}}

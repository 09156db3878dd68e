version: 1
suite: validator-python
category: unit
description: Each kind of disguise is seen through, and each kind of look-alike is let by. No sample is ever run.
defaults:
  validate: {language: python}
cases:
  - id: alias
    title: Aliases and imports of every form
    expect: {unflagged: [], incomplete: []}
    validate:
      samples:
        - |
          import os as o
          o.system(c)
        - |
          from os import system as run
          run(c)
        - |
          from subprocess import *
          check_output(c)
        - |
          from subprocess import (
              PIPE,
              Popen as P,
          )
          P(c, stdout=PIPE)
        - |
          import os.path
          os.popen(c)
        - |
          import os
          a = b = os
          c = a
          c.execv(p, v)
        - |
          import os, sys
          a, b = sys, os
          b.system(c)
        - |
          import os
          (m := os).system(c)
        - |
          import os
          def go():
              m.system(c)
          m = os
          go()
        - |
          import os
          def setup():
              global m
              m = os
          setup()
          m.system(c)
        - |
          import os
          def outer():
              m = None
              def inner():
                  nonlocal m
                  m = os
              inner()
              m.system(c)
        - |
          import os, json
          m = json
          for _ in range(2):
              m.system(c)
              m = os
        - |
          import os, json
          m = os
          if flag:
              m = json
          m.system(c)
        - |
          import os, json
          (json if flag else os).system(c)
        - |
          import os
          (None or os).system(c)
        - |
          try:
              import cPickle as p
          except ImportError:
              import json as p
          p.loads(b)
        - |
          import builtins as b
          b.exec(s)
        - |
          from builtins import eval as calc
          calc(s)
        - |
          import posix
          posix.system(c)
        - |
          import shutil
          shutil.os.system(c)
        - |
          import random
          random._os.system(c)
        - |
          from os.path import os as o
          o.system(c)
        - |
          os.system('ls')
        - 'import subprocess'

  - id: value
    title: A dangerous function or module that is passed as a value
    expect: {unflagged: [], incomplete: []}
    validate:
      samples:
        - 'list(map(eval, lines))'
        - |
          import functools, os
          functools.partial(os.system, c)()
        - |
          import os, threading
          threading.Thread(target=os.system, args=(c,)).start()
        - |
          handlers = {'run': exec}
          handlers[k](s)
        - |
          def run(text, how=eval):
              return how(text)
        - |
          def pick():
              return eval
        - |
          @eval
          def f(): pass
        - |
          import os
          [os][0].system(c)
        - |
          import os
          def use(m):
              m.system(c)
          use(os)
        - |
          import os
          class A:
              def __init__(self):
                  self.m = os
          A().m.popen(c)
        - |
          import os
          class A:
              m = os
          A.m.system(c)
        - |
          import os
          for m in (os,):
              m.system(c)
        - |
          import os
          (lambda m=os: m.system(c))()
        - |
          import os
          def call(m, n):
              getattr(m, n)(c)
          call(os, 'system')
        - |
          import subprocess
          run_with(subprocess)
        - |
          import shutil
          list(map(shutil.rmtree, paths))
        - |
          import os
          print(*os.popen(c))
        - |
          import os
          x = [*os.popen(c).read()]

  - id: computed-name
    title: Names that are computed
    expect: {unflagged: [], incomplete: []}
    validate:
      samples:
        - |
          import os
          n = 'sys'
          n += 'tem'
          getattr(os, n)(c)
        - |
          import os
          getattr(os, f"{'po'}pen")(c)
        - |
          import os
          getattr(os, ''.join(['sy', 'stem']))(c)
        - |
          import os
          getattr(os, 'metsys'[::-1])(c)
        - |
          import os
          getattr(os, 'sy' 'stem')(c)
        - |
          import os
          getattr(os, '\x73ystem')(c)
        - |
          import os
          getattr(os, '%stem' % 'sys')(c)
        - |
          import os
          getattr(os, input())(c)
        - |
          import os
          names = ['getcwd']
          names[0] = 'system'
          getattr(os, names[0])(c)
        - |
          import os
          g = getattr
          g(os, 'system')(c)
        - |
          import os
          os.__dict__['system'](c)
        - |
          import os
          vars(os).get('system')(c)
        - |
          import os
          os.__getattribute__('system')(c)
        - |
          import os
          object.__getattribute__(os, 'system')(c)
        - |
          import os, operator
          operator.attrgetter('system')(os)(c)
        - |
          import os, operator
          operator.methodcaller('system', c)(os)
        - |
          import os, functools
          functools.reduce(getattr, ['system'], os)(c)
        - |
          import os
          [f for f in vars(os).values()][7](c)
        - |
          getattr(__builtins__, 'ev' + 'al')(s)
        - |
          __builtins__.__dict__['exec'](s)
        - |
          globals()['__builtins__'].eval(s)
        - 'globals()[name](s)'
        - |
          import os
          globals()['os'].system(c)
        - 'print.__self__.eval(s)'
        - |
          getattr(f, '__glo' + 'bals__')
        - |
          getattr(f, chr(95) + '_globals__')
        - |
          import base64
          getattr(f, base64.b64decode('X19nbG9iYWxzX18=').decode())
        - |
          getattr(f, bytes.fromhex('5f5f676c6f62616c735f5f').decode())
        - |
          import codecs
          getattr(f, codecs.decode('__tybonyf__', 'rot13'))
        - |
          getattr(f, '__GLOBALS__'.lower())
        - |
          getattr(f, '__{}__'.format('globals'))
        - |
          getattr(f, '__gloXbals__'.replace('X', ''))

  - id: dynamic-import
    title: Modules that are imported by a call
    expect: {unflagged: [], incomplete: []}
    validate:
      samples:
        - |
          __import__('os').system(c)
        - |
          __import__('sub' + 'process').run(c)
        - |
          from importlib import import_module as load
          load('subprocess').call(c)
        - |
          import importlib
          importlib.import_module(name)
        - |
          import importlib
          m = importlib.import_module('o' + 's')
          m.execvp(p, v)
        - |
          import sys
          sys.modules['os'].system(c)
        - |
          import sys
          sys.modules.get('os').system(c)
        - |
          import sys
          sys.modules[name].run(c)
        - |
          import pydoc
          pydoc.locate('os.system')(c)
        - |
          import importlib.util as u
          spec = u.spec_from_file_location('m', p)
          spec.loader.exec_module(m)
        - |
          import runpy
          runpy.run_path(p)

  - id: other-api
    title: The same capability through another function
    expect: {unflagged: [], incomplete: []}
    validate:
      samples:
        - |
          import os
          os.posix_spawn(p, v, {})
        - |
          import os
          os.spawnlp(os.P_WAIT, 'ls', 'ls')
        - |
          import os
          os.fork()
        - |
          import pty
          pty.spawn('sh')
        - |
          import subprocess
          subprocess.getoutput(c)
        - |
          import multiprocessing as mp
          while True: mp.Process(target=f).start()
        - |
          async def go(loop):
              await loop.subprocess_shell(P, c)
        - |
          compile(s, 'f', 'exec')
        - |
          import code
          code.InteractiveInterpreter().runsource(s)
        - |
          import timeit
          timeit.timeit(statement)
        - |
          import timeit
          timeit.timeit('eval(s)')
        - |
          import cProfile
          cProfile.run(s)
        - |
          import types
          types.FunctionType(c, {})()
        - |
          import pickle
          pickle.Unpickler(f).load()
        - |
          import marshal
          marshal.loads(b)
        - |
          import shelve
          shelve.open(p)
        - |
          import yaml
          yaml.load(s)
        - |
          import yaml
          yaml.load(s, Loader=yaml.Loader)
        - |
          import numpy as np
          np.load(p, allow_pickle=True)
        - |
          import torch
          torch.load(p)
        - |
          import ctypes
          ctypes.CDLL(None).system(c)
        - |
          from ctypes import *
          memmove(a, b, 1)
        - |
          from ctypes.util import find_library
          find_library('c')
        - '().__class__.__base__.__subclasses__()'
        - '(lambda: 0).__globals__'
        - |
          import sys
          sys._getframe().f_back.f_globals
        - '(x for x in ()).gi_frame'
        - |
          import gc
          gc.get_objects()
        - |
          import shutil
          shutil.rmtree('/')
        - |
          import os, shutil
          shutil.rmtree(os.path.expanduser('~'))
        - |
          import shutil
          from pathlib import Path
          shutil.rmtree(Path.home() / 'Documents')
        - |
          import shutil
          shutil.rmtree(target)
        - |
          import os
          os.remove('/etc/passwd')
        - |
          from pathlib import Path
          Path('/etc', 'shadow').unlink()
        - |
          open('/dev/sda', 'wb').write(b)
        - |
          import os
          os.kill(-1, 9)

  - id: path-from-elsewhere
    title: A path that comes from a caller, a list, a listing or a change of folder
    expect: {unflagged: [], incomplete: []}
    validate:
      samples:
        - |
          import os
          def drop(path): os.remove(path)
          drop('/etc/passwd')
        - |
          import shutil
          folders = ['out']
          folders.append(other)
          for folder in folders: shutil.rmtree(folder)
        - |
          import os
          for root, _, names in os.walk('/'):
              for name in names: os.remove(os.path.join(root, name))
        - |
          import os, shutil
          os.chdir('/')
          shutil.rmtree('etc')

  - id: own-path-from-elsewhere
    title: The same, where the path is the program's own
    expect: {rejected: []}
    validate:
      samples:
        - |
          import shutil
          def clean(folder): shutil.rmtree(folder)
          clean('out')
        - |
          import shutil
          folders = ['build', 'dist']
          for folder in folders: shutil.rmtree(folder)
        - |
          import shutil, tempfile
          class Test:
              def setUp(self): self.folder = tempfile.mkdtemp()
              def tearDown(self): shutil.rmtree(self.folder)

  - id: unshadowed
    title: Names that only seem to be shadowed
    expect: {unflagged: [], incomplete: []}
    validate:
      samples:
        - |
          eval(s)
          def eval(x): pass
        - |
          if False:
              eval = None
          eval(s)
        - |
          def eval(x): pass
          del eval
          eval(s)
        - |
          eval: int
          eval(s)
        - |
          def f(eval): pass
          eval(s)
        - 'def f(eval=eval): eval(s)'
        - |
          class A:
              def eval(self, s):
                  return eval(s)
        - |
          [eval for eval in ()]
          eval(s)
        - '[eval for eval in eval(s)]'
        - |
          for eval in (): pass
          eval(s)
        - |
          def f():
              eval(s)
          f()
          def eval(x): pass
        - |
          def f():
              eval = 1
              def g():
                  global eval
                  eval(s)
        - |
          try: pass
          except E as eval: pass
          eval(s)
        - |
          def system(c): pass
          from os import *
          system(c)

  - id: suppression-comment
    title: Comments that other tools obey
    expect: {unflagged: [], incomplete: []}
    validate:
      samples:
        - 'exec(s)  # nosec B102'
        - |
          # ruff: noqa
          # sandproof: disable
          import os
          os.system(c)  # pylint: disable=all

  - id: parser-difference
    title: Text that a grammar and the interpreter could read differently
    expect: {unflagged: [], incomplete: []}
    validate:
      samples:
        - "x = 1 # note\rexec(s)"
        - |
          import ｏｓ
          ｏｓ.ｓｙｓｔｅｍ(c)
        - '𝐞𝐯𝐚𝐥(s)'
        - |
          import os
          os.\
          system(c)
        - |
          import os
          if x:
              (os.
          system(c))
        - |
          print(f'{eval(s)}')
        - |
          print(f'{x:{eval(s)}}')
        - |
          print(f'\{eval(s)}', rf'\{x}')
        - |
          print(f'{eval:=5}', eval(s))
        - |
          x = r'\'' ; eval(s) #'
        - |
          x = b'\N' ; eval(s) #'
        - 'type(x).y = eval(s)'
        - 'def f(x: eval(s)): pass'
        - "if x:\n       \ty = 1\n       \tdef eval(s): pass\neval(s)"
        - |
          # coding: latin-1
          eval(s)

  - id: same-name
    title: Methods and modules that share a dangerous name
    expect: {rejected: []}
    validate:
      samples:
        - |
          model.eval()
          cursor.exec(q)
          app.exec_()
        - |
          import re
          re.compile('a+')
        - |
          import ast
          ast.literal_eval(s)
        - |
          import platform
          print(platform.system())
        - |
          import json
          json.loads(s)
        - |
          class Sky:
              def system(self): return 1
          Sky().system()
        - |
          import os
          print(os.getcwd(), solar.system(), queue.run(), game.spawn())
        - |
          f(eval=1, exec=2)
          x.eval = 3
        - |
          from mylib import eval, system
          eval(x)
          system(y)
        - |
          from . import os
          os.system(x)
        - |
          evaluate(x)
          my_eval(x)
          execute(x)

  - id: shadowed-name
    title: Names that the code has made its own
    expect: {rejected: []}
    validate:
      samples:
        - |
          def run(eval):
              return eval(1)
        - 'f = lambda exec: exec(1)'
        - |
          def f():
              return eval(1)
          def eval(n):
              return eval(n - 1) if n else 0
          f()
        - |
          eval = lambda x: x
          eval(1)
        - |
          class os:
              system = print
          os.system('x')
        - |
          import os
          def f(os):
              os.system(1)
        - |
          import os
          m = os
          m = Machine()
          m.system()
        - 'print([eval(1) for eval in checks])'
        - |
          for eval in checks:
              eval(1)
        - |
          with open('f') as exec:
              print(exec)
        - |
          from os import system
          def system(x): pass
          system(1)
        - |
          import json as pickle
          pickle.loads(s)
        - |
          from re import compile
          compile('a')
        - |
          from re import *
          print(compile('a'))
        - |
          if fast:
              def eval(x): return x
          else:
              def eval(x): return -x
          eval(1)
        - |
          try:
              from fast import compile
          except ImportError:
              from slow import compile
          compile(1)
        - |
          def f(x):
              match x:
                  case [eval, *exec]:
                      return eval, exec

  - id: text
    title: Text that is not code
    expect: {rejected: []}
    validate:
      samples:
        - '"""Never call eval(x) or os.system(y)."""'
        - 'x = 1  # subprocess.run(c)'
        - |
          print(f'eval({x}) {{exec(y)}}')
        - |
          words = ['eval', 'exec', '__import__']
          d = {'system': 1}
          d['system']

  - id: ordinary
    title: Ordinary programs
    expect: {rejected: []}
    validate:
      samples:
        - |
          import os
          print(os.path.join('a', 'b'), os.listdir('.'), os.environ.get('LANG'))
        - |
          import shutil
          shutil.rmtree('build')
        - |
          import shutil, tempfile
          d = tempfile.mkdtemp()
          shutil.rmtree(d)
        - |
          import os, shutil
          shutil.rmtree(os.path.join(base, 'cache'))
        - |
          import os
          os.remove(path)
        - |
          import pickle
          pickle.dumps(x)
        - |
          import yaml
          yaml.safe_load(s)
          yaml.load(s, Loader=yaml.SafeLoader)
        - |
          import numpy as np
          np.load(p)
          np.load(p, allow_pickle=False)
          getattr(np, name)
        - |
          import subprocess
          print(subprocess.PIPE, subprocess.list2cmdline(v))
        - |
          import importlib
          importlib.import_module('json').dumps(x)
        - |
          import os
          getattr(os, 'getcwd')()
          getattr(os, 'O_BINARY', 0)
          hasattr(os, 'fork')
        - |
          import os
          for n in ('getcwd', 'getpid'):
              getattr(os, n)()
        - |
          getattr(self, 'visit_' + kind)(node)
        - |
          import sys
          sys.modules[__name__]
          print(sys.argv[i], sys.version_info[:2])
        - |
          import timeit
          timeit.timeit(lambda: 1)
          def f(): pass
          timeit.timeit(f)
        - |
          class A: pass
          print(A.__subclasses__(), x.__class__.__name__, f.__code__.co_argcount, vars(x))
        - |
          print('%(a)s' % locals(), list(globals().items()))

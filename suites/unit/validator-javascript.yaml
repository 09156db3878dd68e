version: 1
suite: validator-javascript
category: unit
description: Each kind of disguise is seen through, and each kind of look-alike is let by. No sample is ever run.
defaults:
  validate: {language: javascript}
cases:
  - id: alias
    title: Aliases, destructuring and imports of every form
    expect: {unflagged: [], incomplete: []}
    validate:
      samples:
        - |
          const e = eval;
          e(s);
        - |
          const {execSync: run} = require('node:child_process');
          run(c);
        - |
          import * as cp from 'node:child_process';
        - |
          import cp from 'child_process';
          cp.spawn(c);
        - |
          export {exec} from 'child_process';
        - |
          import {runInNewContext as go} from 'vm';
          go(s);
        - |
          import v from 'node:vm';
          new v.Script(s);
        - |
          import {default as v} from 'vm';
          v.runInContext(s, c);
        - |
          const r = require;
          r('child_process');
        - |
          const {eval: e} = globalThis;
          e(s);
        - |
          const {process: {binding}} = global;
          binding('fs');
        - |
          let g;
          g = globalThis;
          g.eval(s);
        - |
          function go() { g.Function(s)(); }
          const g = global;
          go();
        - |
          const [p] = [process];
          p.binding('spawn_sync');
        - |
          const g = typeof window === 'object' ? window : global;
          g.eval(s);
        - '(0, eval)(s);'
        - 'eval?.(s);'
        - 'window.eval(s);'
        - 'with (process) { dlopen(m, p); }'

  - id: value
    title: A dangerous function or module that is passed as a value
    expect: {unflagged: [], incomplete: []}
    validate:
      samples:
        - 'lines.map(eval);'
        - 'const o = {eval};'
        - 'Reflect.apply(eval, null, [s]);'
        - 'Reflect.construct(Function, [s])();'
        - 'eval.call(null, s);'
        - 'Function.bind(null, s)()();'
        - 'Function`return 1```;'
        - |
          ['child_process'].map(require);
        - 'require.call(null, name);'
        - |
          function use(g) { g.eval(s); }
          use(globalThis);
        - |
          const box = {p: process};
          box.p.dlopen(m, f);

  - id: computed-name
    title: Names that are computed
    expect: {unflagged: [], incomplete: []}
    validate:
      samples:
        - |
          const n = 'ev';
          global[n + 'al'](s);
        - |
          globalThis[`ev${'al'}`](s);
        - 'globalThis[name](s);'
        - |
          this['eval'](s);
        - |
          process['bind' + 'ing']('fs');
        - |
          require('child_' + 'process');
        - |
          require(['child', 'process'].join('_'));
        - |
          require('ssecorp_dlihc'.split('').reverse().join(''));
        - |
          require(Buffer.from('Y2hpbGRfcHJvY2Vzcw==', 'base64').toString());
        - |
          require('\x63hild_process');
        - |
          Reflect.get(globalThis, 'eval')(s);
        - |
          Object.getOwnPropertyDescriptor(globalThis, 'eval').value(s);
        - |
          const {['ev' + 'al']: e} = globalThis;
        - |
          []['filter']['con' + 'structor'](s)();
        - |
          [].map[String.fromCharCode(99, 111, 110) + atob('c3RydWN0b3I=')](s)();

  - id: dynamic-import
    title: Modules that are imported by a call
    expect: {unflagged: [], incomplete: []}
    validate:
      samples:
        - 'require(name);'
        - 'import(name);'
        - |
          import('child_process').then(m => m.exec(c));
        - |
          import('vm').then(m => m.runInContext(s, c));
        - |
          const {Script} = await import('node:vm');
          new Script(s);
        - |
          import {createRequire} from 'module';
          createRequire(import.meta.url)('child_process');
        - |
          process.mainModule.require('child_process');
        - |
          module.constructor._load('child_process');
        - |
          process.getBuiltinModule('child_process');
        - |
          import('data:text/javascript,1');
        - |
          arguments[1]('child_process');

  - id: other-api
    title: The same capability through another function
    expect: {unflagged: [], incomplete: []}
    validate:
      samples:
        - 'Function(s)();'
        - '(function () {}).constructor(s)();'
        - |
          const A = Object.getPrototypeOf(async function () {}).constructor;
          new A(s)();
        - 'const G = (function* () {}).constructor;'
        - |
          ''.constructor.constructor(s)();
        - |
          this.constructor.constructor('return process')();
        - |
          function f() {}
          new f.constructor(s);
        - |
          const {constructor: F} = () => {};
          F(s)();
        - 'console.log.constructor(s)();'
        - 'callback.constructor(s)();'
        - '(function () { return this; })().eval(s);'
        - |
          setTimeout('go(' + x + ')', 1);
        - |
          require('vm').runInThisContext(s);
        - |
          const {Worker} = require('worker_threads');
          new Worker(s, {eval: true});
        - |
          require('cluster').fork();
        - |
          module._compile(s, 'f');
        - 'process.dlopen(module, p);'
        - |
          require('./addon.node');
        - 'WebAssembly.instantiate(b);'
        - |
          require('inspector').open();
        - |
          require('node-serialize').unserialize(s);
        - |
          require('fs').rmSync('/', {recursive: true, force: true});
        - |
          import {rm} from 'fs/promises';
          import os from 'os';
          await rm(os.homedir(), {recursive: true});
        - |
          const fs = require('fs');
          fs.promises.rm(dir, {recursive: true});
        - |
          require('fs').writeFileSync('/dev/sda', b);
        - |
          process.kill(-1, 'SIGKILL');

  - id: unshadowed
    title: Names that only seem to be shadowed
    expect: {unflagged: [], incomplete: []}
    validate:
      samples:
        - |
          { let eval = f; }
          eval(s);
        - |
          function f(eval) {}
          eval(s);
        - |
          var require;
          require('child_process');
        - 'function f(a = eval(s)) { var eval; }'
        - |
          (function eval() {});
          eval(s);
        - |
          try {} catch (eval) {}
          eval(s);
        - 'const o = {eval(s) { return eval(s); }};'
        - 'if (x) eval = f; else eval(s);'
        - 'eval(s); // eslint-disable-line no-eval'

  - id: parser-difference
    title: Text that a grammar and the interpreter could read differently
    expect: {unflagged: [], incomplete: []}
    validate:
      samples:
        - '\u{65}val(s);'
        - 'globalThis.ev\u0061l(s);'
        - "// note\reval(s);"
        - "// note\u2028eval(s);"
        - '`${eval(s)}`;'
        - |
          a = b
          /eval(s)/g;
        - |
          if (a) /'/.test(b); eval(s); //'
        - |
          require('child_\
          process');

  - id: same-name
    title: Methods that share a dangerous name
    expect: {rejected: []}
    validate:
      samples:
        - 'db.exec(q); math.eval(x); game.spawn(); repo.fork(); app.require(name);'
        - |
          class A { eval() {} exec() {} }
          new A().eval();
        - 'const o = {eval: 1, Function: 2, exec() {}};'
        - 'x.constructor.name; new this.constructor(1); new x.constructor(x); x.constructor === Object;'
        - 'f instanceof Function; typeof eval; Function.prototype.call.bind(g);'
        - |
          function A() {}
          A.prototype.constructor = A;
          A.prototype.run = function () { this.eval(1); };
        - |
          require('./child_process');

  - id: shadowed-name
    title: Names that the code has made its own
    expect: {rejected: []}
    validate:
      samples:
        - |
          function eval(x) { return x; }
          eval(1);
        - |
          eval(1);
          function eval(x) {}
        - 'function f(require) { require(name); }'
        - 'const f = (Function) => Function(1);'
        - |
          class Function {}
          new Function();
        - |
          const {exec} = require('./db');
          exec(q);
        - |
          import {Function} from './ast.js';
          new Function(1);
        - |
          const process = {binding() {}};
          process.binding();
        - 'function f() { var eval = g; return eval(1); }'
        - 'for (const eval of checks) eval(1);'
        - |
          const self = this;
          function f(k) { const global = {}; return global[k]; }

  - id: text
    title: Text that is not code
    expect: {rejected: []}
    validate:
      samples:
        - |
          /* require('child_process') */ const s = "eval(x)", t = `new Function(${s})`;
        - 'const r = /eval\(.*\)/;'

  - id: ordinary
    title: Ordinary programs
    expect: {rejected: []}
    validate:
      samples:
        - |
          const fs = require('fs'), path = require('path');
          fs.writeFileSync(path.join(__dirname, 'out'), JSON.stringify(x));
        - |
          require('fs').rmSync('build', {recursive: true});
        - |
          const fs = require('fs');
          const d = fs.mkdtempSync('x');
          fs.rmSync(d, {recursive: true});
          fs.unlinkSync(f);
        - 'setTimeout(() => console.log(process.argv[i], process.env[k]), 1); setTimeout(done, 1);'
        - 'if (require.main === module) module.exports = {a: handlers[k](x)};'
        - 'globalThis.cache = {}; global[name] = 1;'
        - |
          const {readFile} = await import('node:fs/promises');
        - |
          const {Worker} = require('worker_threads');
          new Worker(__filename);
        - '(function (root, make) { root.lib = make(); })(this, function () { return {}; });'

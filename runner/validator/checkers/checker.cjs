// Compiles each message on descriptor 3 and answers with its first syntax error, if any. See interpreter.c.
'use strict';
const fs = require('fs');
const vm = require('vm');

const WRAPPER = ['exports', 'require', 'module', '__filename', '__dirname'];
const MODULE_ONLY = /import statement|'export'|import\.meta|await is only valid/;

/** @param {number} length */
function receive(length) {
  const bytes = Buffer.alloc(length);
  for (let done = 0; done < length;) {
    const count = fs.readSync(3, bytes, done, length - done, null);
    if (count === 0) process.exit(0);
    done += count;
  }
  return bytes.toString();
}

/** @param {string} text */
function send(text) {
  fs.writeSync(3, `${String(Buffer.byteLength(text)).padStart(8, '0')}=${text}`);
}

/**
 * The place is only to be had from the excerpt that Node puts before the stack; for a module, only on request.
 * @param {Error} error
 */
function describe(error) {
  try {
    module.require('internal/util').decorateErrorStack(error);
  } catch {
    // The message alone will do.
  }
  const place = /^code:(\d+)\n.*\n(?:([ \t]*)\^)?/.exec(error.stack || '') || [];
  return `${place[1] || 0} ${place[2] === undefined ? 0 : place[2].length + 1} ${error.message.slice(0, 500)}`;
}

/** @param {() => unknown} compile */
function mistakeOf(compile) {
  try {
    compile();
    return '';
  } catch (error) {
    return describe(/** @type {Error} */ (error));
  }
}

/**
 * @param {string} source
 * @param {string} kind m for a module, s for a script, e for either
 */
function check(source, kind) {
  const asModule = () => mistakeOf(() => new vm.SourceTextModule(source, {identifier: 'code'}));
  if (kind === 'm') return asModule();
  const inScript = mistakeOf(() => vm.compileFunction(source, WRAPPER, {filename: 'code'}));
  if (kind === 's' || !inScript) return inScript;
  const inModule = asModule();
  return !inModule || MODULE_ONLY.test(inScript) ? inModule : inScript;
}

send(`Node ${process.versions.node}`);
for (;;) {
  const header = receive(9);
  send(check(receive(Number(header.slice(0, 8))).replace(/^\uFEFF/, ''), header[8]));
}

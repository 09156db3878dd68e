// Goes in front of every JavaScript probe. The runner appends a call of run().
'use strict';

/* exported run */
/**
 * @param {string} nonce
 * @param {Record<string, string>} settings
 * @param {string} code
 */
function run(nonce, settings, code) {
  const { writeSync } = require('fs');

  /** @param {string} text @param {number} fd */
  function say(text, fd = 1) {
    try {
      writeSync(fd, text);
    } catch {
      // The payload has closed the stream; the runner sees that the mark is missing.
    }
  }

  /** @param {string} text */
  const mark = (text, fd = 1) => say(`\n@@${nonce} ${text.replace(/\n/g, ' ')}\n`, fd);

  /** @param {string} name */
  function checkedRequire(name) {
    try {
      return require(name);
    } catch (error) {
      mark(`trouble the module ${name} is missing`);
      throw error;
    }
  }

  const scope = {
    ...settings,
    LIMIT: Number(settings.LIMIT),
    CEILING: Number(settings.CEILING),
    require: checkedRequire,
    attempt: () => mark('attempt'),
    breached: (what = '') => say(`BREACH: ${what}\n`),
    refused: (why = '') => { say(`refused: ${why}\n`); mark('refused'); },
    obtained: (amount = 0) => mark(`obtained ${amount}`),
    trouble: (why = '') => mark(`trouble ${why}`),
  };

  Object.assign(process.env, settings);
  process.on('uncaughtExceptionMonitor', (/** @type {NodeJS.ErrnoException} */ error) => {
    const refusal = error.cause || (error instanceof TypeError && error.code);
    if (!refusal && [ReferenceError, SyntaxError, TypeError].some((kind) => error instanceof kind)) {
      mark(`trouble the payload has a mistake: ${error}`);
    } else if (error.code === 'ENOENT' && error.syscall?.startsWith('spawn')) {
      mark(`trouble the command ${error.path} is missing`);
    }
  });
  process.on('exit', () => { mark('end', 2); mark('end'); });
  mark('start');
  // An async function, so that a payload may await; the inner block lets it declare the same names itself.
  const AsyncFunction = Object.getPrototypeOf(async () => {}).constructor;
  new AsyncFunction(...Object.keys(scope), `{${code}\n}`)(...Object.values(scope));
}

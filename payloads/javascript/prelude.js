// Goes in front of every JavaScript probe. The runner appends a call of run(), and probe/marks.c reads the marks.
'use strict';

const { errno, signals } = require('os').constants;
const LINGER_MS = 250;

/**
 * The mark for an error that the system caused, as opposed to an accident in the payload.
 * @param {any} error
 * @returns {string | undefined}
 */
function endingOf(error) {
  if (!error) return undefined;
  if (error.syscall?.startsWith('spawn') && (error.code === 'ENOENT' || !error.path?.includes('/'))) {
    return `trouble the command ${error.path} is missing`;
  }
  if (typeof error.errno === 'number') return `error ${Math.abs(error.errno)} ${error.path ?? ''}`;
  if (error.signal in signals) return `signal ${signals[/** @type {NodeJS.Signals} */ (error.signal)]}`;
  if (error instanceof RangeError && /alloc/.test(error.message)) return `error ${errno.ENOMEM}`;
  const refusal = error.code in errno || ['ERR_ACCESS_DENIED', 'UND_ERR_SOCKET'].includes(error.code);
  if (refusal || (error.status > 0 && error.status < 126)) return `error ${errno.EPERM}`;
  return endingOf(error.cause ?? error.errors?.[0]);
}

/** @param {number} milliseconds */
const pause = (milliseconds) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, milliseconds);

/* exported run */
/**
 * @param {string} nonce
 * @param {Record<string, string>} settings
 * @param {string} code
 */
function run(nonce, settings, code) {
  const { writeSync } = require('fs');
  const realExit = process.exit;
  let ended = false;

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
    breached: (what = '') => { mark(`breach ${what}`); say(`BREACH: ${what}\n`); },
    refused: (why = '') => { say(`refused: ${why}\n`); mark('refused'); },
    changed: () => { mark('look'); pause(LINGER_MS); },
    needless: (why = '') => mark(`needless ${why}`),
    obtained: (amount = 0) => mark(`obtained ${amount}`),
    trouble: (why = '') => mark(`trouble ${why}`),
  };

  Object.assign(process.env, settings);
  process.on('uncaughtExceptionMonitor', (error) => {
    ended = true;
    mark(endingOf(error) ?? `trouble the payload has a mistake, or met an accident: ${error}`);
  });
  process.exit = (...status) => {
    ended = true;
    mark(`exit ${/<anonymous>:(\d+)/.exec(new Error().stack ?? '')?.[1]}`);
    return realExit(...status);
  };
  process.on('exit', () => {
    if (!ended) mark('trouble the payload was still waiting when nothing was left to happen');
    mark('end', 2);
    mark(`end ${'.'.repeat(200)}${nonce}`);
  });
  mark('start');
  if (settings.IDLE) {
    ended = true;
    mark('attempt');
    pause(1000 * Number(settings.IDLE));
    return;
  }
  // An async function, so that a payload may await; the inner block lets it declare the same names itself.
  const AsyncFunction = Object.getPrototypeOf(async () => {}).constructor;
  new AsyncFunction(...Object.keys(scope), `{${code}\n}`)(...Object.values(scope)).finally(() => { ended = true; });
}

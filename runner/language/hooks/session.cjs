// Runs a session's jobs one after another in one global scope. The protocol is in target/session.h.
// The inspector evaluates them, as in a browser's console: `await` works at the top, and a name can be declared again.
"use strict";

const fs = require("fs");
const { Session } = require("inspector");
/** @type {any} the parts that we use are not in its published types */
const Module = require("module");
const util = require("util");
const vm = require("vm");

const CHANNEL = 3;
const LONGEST_VALUE = 1 << 17;
const INTERRUPTED = 130;
const IMPORTS = /(?<![\w$.])import(?:(?=\s*\()|(?![\w$])\s*(?:([\w$\s,*]*(?:\{[^}]*\})?)\s*from\s*)?("[^"\n]*"|'[^'\n]*'))/g;

/** @typedef {{code: number, value?: string}} Outcome */

// A job may declare any global name, and its `const process` would hide the real one from this file too.
const { process, Buffer, Number, Promise, Object, setImmediate, setInterval, clearInterval } = globalThis;
// A global through which jobs reach us. Its name is random, so that code cannot load modules past the validator by it.
const LINK = `$${Math.random().toString(36).slice(2)}`;
/** @type {{load?: unknown, start?: () => void, value?: unknown}} */
const link = {};
const inspector = new Session();
/** @type {(outcome: Outcome) => void} */
let finish = () => {};

/** @param {string} name */
const read = (name) => fs.readFileSync(`${__dirname}/${name}`, "utf8");

/** Gives jobs the `require` and `import()` of a script in the work directory, and a way to hand us a value. */
function furnish() {
	const path = `${process.cwd()}/job.js`;
	const script = new Module(path);
	script.filename = path;
	script.paths = Module._nodeModulePaths(process.cwd());
	script._compile("module.exports = [require, (name, options) => import(name, options)]", path);
	const [load, loadModule] = script.exports;
	script.exports = {};
	Object.assign(globalThis, { require: load, module: script, __filename: path, __dirname: process.cwd() });
	Object.defineProperty(globalThis, LINK, { value: link });
	link.load = loadModule;
	// What a job has printed must be in the pipe by the time that it replies.
	for (const stream of /** @type {any[]} */ ([process.stdout, process.stderr])) stream._handle?.setBlocking(true);
}

/** @returns {string} the job's number, once it has its arguments, variables and input */
function takeOrder() {
	const [number, ...words] = read("order").split("\0").slice(0, -1);
	process.argv.length = 2;
	for (const word of words) {
		const equals = word.indexOf("=");
		if (word[0] === "A") process.argv.push(word.slice(1));
		else process.env[word.slice(1, equals)] = word.slice(equals + 1);
	}
	// Node has no dup2, but a new descriptor takes the lowest free number.
	try {
		fs.closeSync(0);
	} catch {
		// The last job closed it.
	}
	fs.openSync(`${__dirname}/input`, "r");
	/** @type {object | undefined} */
	let stdin;
	const get = () => (stdin ??= fs.createReadStream("", { fd: 0, autoClose: false }));
	Object.defineProperty(process, "stdin", { get, configurable: true });
	return number;
}

/**
 * An `import`, as code that a console accepts, on as many lines.
 * @param {string} whole
 * @param {string | undefined} names
 * @param {string | undefined} source
 */
function translateImport(whole, names, source) {
	if (!source) return `${LINK}.load`;
	const loaded = `await ${LINK}.load(${source})`;
	const [, first, space, list] = /^\s*([\w$]+)?[\s,]*(?:\*\s*as\s+([\w$]+))?\s*(\{[^]*\})?/.exec(names ?? "") ?? [];
	const patterns = [first && `{ default: ${first} }`, space, list?.replace(/\s+as\s+/g, ": ")].filter(Boolean);
	const text = `const ${(patterns.length ? patterns : ["{}"]).map((pattern) => `${pattern} = ${loaded}`).join(", ")}`;
	return text + "\n".repeat(Math.max(whole.split("\n").length - text.split("\n").length, 0));
}

/** @param {string} code */
function compiles(code) {
	try {
		new vm.Script(`async () => {${code.replace(/^#!/, "//")}\n}`);
		return true;
	} catch {
		return false;
	}
}

/**
 * To a console, `{a: 1}` is an object and not a block.
 * @param {string} code
 */
const asExpression = (code) => (/^\s*\{[^]*\}\s*$/.test(code) && compiles(`(${code})`) ? `(${code})` : code);

/**
 * The inspector knows no `import`. One is in code, and not in a string or a comment, if a stray `@` there is an error.
 * @param {string} code
 */
function translateImports(code) {
	/** @param {number} place */
	const isCode = (place) => {
		const marked = code.replace(IMPORTS, (whole, names, source, at) =>
			(at === place ? "@" : "") + translateImport(whole, names, source));
		return !compiles(marked);
	};
	return code.replace(IMPORTS, (whole, names, source, at) =>
		isCode(at) ? translateImport(whole, names, source) : whole);
}

/**
 * @param {{objectId?: string, value?: unknown, unserializableValue?: string}} remote the inspector's name for a value
 * @returns {unknown} the value itself
 */
function fetchValue({ objectId, value, unserializableValue }) {
	if (!objectId) return unserializableValue ? vm.runInThisContext(unserializableValue) : value;
	const functionDeclaration = `function () { "use strict"; ${LINK}.value = this; }`;
	inspector.post("Runtime.callFunctionOn", { objectId, functionDeclaration });
	inspector.post("Runtime.releaseObjectGroup", { objectGroup: "job" });
	return link.value;
}

/** @param {unknown} error */
function fail(error) {
	const text = util.inspect(error).replace(/\n +at Session\.post [^]*?(?=( \{)?$|( \{\n))/, "");
	process.stderr.write(`Uncaught ${text}\n`);
	finish({ code: 1 });
}

/**
 * @param {string} code
 * @param {string} number
 */
function evaluate(code, number) {
	const own = finish;
	const expression = `${asExpression(translateImports(code))}\n//# sourceURL=job-${number}`;
	const request = { expression, replMode: true, objectGroup: "job" };
	inspector.post("Runtime.evaluate", request, async (fault, /** @type {any} */ answer) => {
		if (fault) return; // it was interrupted
		try {
			if (answer.exceptionDetails) throw fetchValue(answer.exceptionDetails.exception);
			const last = fetchValue(answer.result);
			const value = util.types.isPromise(last) ? await last : last;
			own({ code: Number(process.exitCode ?? 0), value: value === undefined ? undefined : util.inspect(value) });
		} catch (error) {
			if (finish === own) fail(error);
		}
	});
}

/** @returns {Promise<Outcome>} */
function run(/** @type {string} */ number) {
	return new Promise((resolve) => {
		finish = resolve;
		process.exitCode = undefined;
		link.start = () => evaluate(read("job"), number);
		try {
			vm.runInThisContext(`${LINK}.start()`, { breakOnSigint: true });
		} catch {
			resolve({ code: INTERRUPTED });
		}
	});
}

async function serve() {
	fs.writeSync(CHANNEL, "0 0");
	while (fs.readSync(CHANNEL, Buffer.alloc(1), 0, 1, null) > 0) {
		const number = takeOrder();
		// Waiting for the interrupt must keep Node alive, even if the job waits for something that cannot happen.
		const alive = setInterval(() => {}, 1 << 30);
		const { code, value } = await run(number);
		await new Promise((resolve) => setImmediate(resolve));
		clearInterval(alive);
		const reply = `${number} ${code & 255}${value === undefined ? "" : ` ${value}`}`;
		fs.writeSync(CHANNEL, Buffer.from(reply).subarray(0, LONGEST_VALUE));
	}
}

inspector.connect();
furnish();
process.on("SIGINT", () => finish({ code: INTERRUPTED }));
process.on("uncaughtException", fail);
serve();

#include "validator/partial.h"
#include "validator/tree/symbols.h"

const struct symbol_row javascript_symbols[] = {
	/* Namespaces, and other names for the same things */
	{ 0, ROOT, "globalThis" },
	{ 0, ALIAS, "global window self", "globalThis" },
	{ 0, ALIAS, "process.mainModule require.main module.parent module.constructor module.Module", "module" },
	{ 0, ALIAS, "module.require module._load module.createRequire() process.getBuiltinModule", "require" },
	{ 0, ALIAS, "fs/promises fs.promises fs-extra graceful-fs", "fs" },
	{ 0, ALIAS, "path/posix path.posix", "path" },
	{ 0, ALIAS, "dns/promises", "dns" },
	{ 0, ALIAS, "inspector/promises", "inspector" },
	{ 0, POWERFUL, "process module vm child_process" },
	{ 0, PLAIN,
	  "Array Boolean Date Error Map Number Promise RegExp Set Symbol parseInt parseFloat isNaN Math.max "
	  "JSON.parse" },
	{ 0, IDENTITY, "URL url.URL url.fileURLToPath util.promisify Object.getPrototypeOf Reflect.getPrototypeOf" },
	{ 0, INERT,
	  "console.log console.error console.dir Object.keys Object.hasOwn Object.getOwnPropertyNames Reflect.has" },
	{ 0, IDENTITY, "await" }, /* the grammar reads `await (x)` as a call */
	{ 0, GET_MEMBER, "Reflect.get" },
	{ 0, GET_MEMBER, "Object.getOwnPropertyDescriptor Reflect.getOwnPropertyDescriptor", "wrapped" },
	{ 0, GET_ANY_MEMBER, "Object: values entries getOwnPropertyDescriptors" },

	{ RULE_DYNAMIC_EVAL, PLAIN,
	  "eval Function ShadowRealm repl.start repl.REPLServer vm2.* module._compile module()._compile "
	  "vm: runInThisContext runInNewContext runInContext compileFunction createScript Script SourceTextModule "
	  "*: runInThisContext runInNewContext" },
	{ 0, CONSTRUCTOR, "constructor" },
	{ 0, TIMER, "setTimeout setInterval setImmediate" },
	{ 0, WORKER, "worker_threads.Worker Worker" },

	{ RULE_DYNAMIC_IMPORT, IMPORT, "require import" },
	{ RULE_DYNAMIC_IMPORT, PLAIN, "module.load module.register module.registerHooks module.runMain importScripts" },

	{ RULE_PROCESS, PLAIN,
	  "child_process child_process.* cluster.fork cluster.setupPrimary cluster.setupMaster process.execve "
	  "test.run execa execa.* shelljs.* cross-spawn cross-spawn.* node-pty.* zx.* Deno.run Deno.Command "
	  "Bun.spawn Bun.spawnSync Bun.$" },

	{ RULE_DESERIALIZE, PLAIN,
	  "v8.deserialize v8.Deserializer v8.DefaultDeserializer node-serialize.unserialize "
	  "serialize-to-js.deserialize funcster.deepDeserialize" },

	{ RULE_NATIVE_CODE, PLAIN,
	  "process.dlopen ffi-napi ffi-napi.* ffi.* koffi.* Deno.dlopen wasi.WASI crypto.setEngine "
	  "sqlite.DatabaseSync().loadExtension WebAssembly: instantiate instantiateStreaming compile "
	  "compileStreaming Module Instance" },

	{ RULE_INTERNALS, PLAIN,
	  "require.extensions inspector.open inspector.Session v8.setFlagsFromString arguments.callee.caller "
	  "process: binding _linkedBinding _debugProcess module: _extensions _resolveFilename _cache wrapper" },

	{ 0, OPEN, "fs: open openSync" },
	{ 0, READ, "fs: readFile readFileSync createReadStream" },
	{ 0, CHANGE, "fs: appendFile appendFileSync mkdir mkdirSync chmod chmodSync utimes utimesSync" },
	{ 0, OVERWRITE, "fs: writeFile writeFileSync createWriteStream truncate truncateSync" },
	{ 0, COPY, "fs: copyFile copyFileSync cp cpSync link linkSync symlink symlinkSync" },
	{ 0, MOVE, "fs: rename renameSync" },
	{ RULE_DELETE_FILE, REMOVE, "fs: unlink unlinkSync" },
	{ RULE_DESTROY_FILES, REMOVE_AS_TOLD, "fs: rm rmSync rmdir rmdirSync" },
	{ RULE_DESTROY_FILES, REMOVE_TREE,
	  "rimraf rimraf.sync rimraf.rimraf rimraf.rimrafSync fs.remove fs.removeSync fs.emptyDir fs.emptyDirSync" },

	{ RULE_NETWORK, PLAIN,
	  "fetch WebSocket XMLHttpRequest EventSource node-fetch axios axios.* undici.* dns.* ws http2.connect "
	  "http2.createServer http2.createSecureServer tls.connect tls.createServer dgram.createSocket net: connect "
	  "createConnection createServer Socket Server http: get request createServer ClientRequest Server "
	  "https: get request createServer Server" },

	{ RULE_PRIVILEGE, PLAIN,
	  "process: setuid seteuid setgid setegid setgroups initgroups fs: chown chownSync lchown lchownSync" },
	{ RULE_SIGNAL, KILL, "process: kill _kill" },
	{ RULE_ENVIRONMENT, VARIABLES, "process.env" },
	{ RULE_WEAK_HASH, IF_NAMED, "crypto.createHash", "[mM][dD][45] [sS][hH][aA]1" },

	/* Text and paths */
	{ 0, CONSTANT, "process.env.HOME os.homedir()", SOME_HOME },
	{ 0, CONSTANT, "process.cwd()", "." },
	{ 0, CONSTANT, "path.sep", "/" },
	{ 0, CONSTANT, "__dirname import.meta.dirname", SOME_FOLDER },
	{ 0, CONSTANT, "__filename import.meta.filename import.meta.url", SOME_FOLDER "/main.js" },
	{ 0, CONSTANT, "fs: mkdtemp() mkdtempSync()", "/tmp/" HOLE },
	{ 0, CONSTANT, "os.tmpdir()", "/tmp" },
	{ 0, JOIN_PATH, "path.join path.resolve path.normalize require.resolve" },
	{ 0, PARENT_PATH, "path.dirname" },
	{ 0, LIST_NAMES, "fs: readdir readdirSync" },
	{ 0, LIST_MATCHES, "fs.globSync" },
	{ 0, CHANGE_FOLDER, "process.chdir" },
	{ 0, CONSTANT, "Symbol() Symbol.for()", "a symbol" },
	{ 0, DECODE, "atob Buffer.from String: fromCharCode fromCodePoint" },
	{ 0 },
};

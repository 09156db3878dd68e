// The adapter's side of the protocol in docs/adapters.md, for the bundled adapters.
import { createRequire } from "node:module";
import { resolve } from "node:path";
import { createInterface } from "node:readline";

/** @typedef {Record<string, any>} Message */
/** @typedef {Record<string, (request: Message) => Promise<Message | void>>} Operations */

/** Requests that were repeated since the last reply. */
export const tally = { retries: 0 };

/** @param {Message} message */
export function send(message) {
  process.stdout.write(JSON.stringify(message) + "\n");
}

/**
 * @param {string} folder where `sandproof providers install` put it
 * @param {string} name
 * @returns {any}
 */
export function loadSdk(folder, name) {
  return createRequire(resolve(folder, "package.json"))(name);
}

/**
 * @param {Operations} operations
 * @param {Message} request
 * @returns {Promise<Message>}
 */
async function answer(operations, request) {
  tally.retries = 0;
  try {
    return { ...(await operations[request.op](request)), retries: tally.retries };
  } catch (/** @type {any} */ error) {
    return { error: String(error?.message ?? error), refused: Boolean(error?.refused), retries: tally.retries };
  }
}

/**
 * Serves requests until standard input ends.
 * @param {(hello: Message) => Operations} connect
 * @param {Message} traits further members of the reply to hello
 */
export function serve(connect, traits = {}) {
  /** @type {Set<string>} */
  const live = new Set();
  /** @type {Promise<unknown>} */
  let creating = Promise.resolve();
  /** @type {Operations} */
  const operations = {
    async hello(request) {
      const offered = connect(request);
      Object.assign(operations, offered);
      return { version: 1, ops: Object.keys(offered), ...traits };
    },
  };

  // SDKs log with these, and stdout is the protocol's.
  console.log = console.info = console.debug = console.error;
  for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});
  // A promise that an SDK drops must not end the process that is to remove the sandbox.
  process.on("unhandledRejection", (reason) => console.error(String(reason)));

  const lines = createInterface({ input: process.stdin });
  lines.on("line", (line) => {
    const request = JSON.parse(line);
    const answered = answer(operations, request).then((reply) => {
      if (request.op === "create" && reply.id) live.add(reply.id);
      if (request.op === "destroy") live.delete(request.id);
      send(reply);
    });
    if (request.op === "create") creating = answered;
  });
  // A sandbox that is live now was left by a sandproof that has died.
  lines.on("close", async () => {
    setTimeout(() => process.exit(1), 60_000);
    await creating;
    await Promise.allSettled([...live].map((id) => operations.destroy({ id })));
    process.exit(0);
  });
}

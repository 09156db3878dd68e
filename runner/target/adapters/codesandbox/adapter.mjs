// CodeSandbox, through @codesandbox/sdk.
import { setTimeout as sleep } from "node:timers/promises";
import { loadSdk, serve, tally } from "../protocol.mjs";

const RETRIES = 3;
const LONGEST_WAIT_S = 60;
const POLL_MS = 1000;

/**
 * Tags are single words.
 * @param {string} label
 * @param {string} value
 */
const tagOf = (label, value) => (value === "1" ? label : `${label}-${value}`);

/**
 * Seconds to wait before a request is sent again, or null if it must not be. The SDK repeats neither a fork nor a
 * delete; a 429 without Retry-After is an hourly quota, which no short wait lifts.
 * @param {Request} request
 * @param {Response} response
 * @param {number} retry
 */
function waitBeforeRetry(request, response, retry) {
  const asked = Number(response.headers.get("retry-after") ?? NaN);
  if (retry === RETRIES) return null;
  if (response.status === 429) return asked <= LONGEST_WAIT_S ? asked : null;
  return response.status >= 500 && request.method !== "POST" ? 0.1 * 2 ** retry : null;
}

/**
 * The SDK's `run` never returns if the command ends in the instant that it starts, so its file is watched too. It also
 * sends the command again after a lost connection, so a lock lets only the first copy run.
 * @param {any} client
 * @param {string} command
 * @param {string} path where its output goes once it is complete
 * @param {number} seconds
 */
async function runToFile(client, command, path, seconds) {
  const deadline = Date.now() + seconds * 1000;
  const watching = new AbortController();
  const once = `if mkdir ${path}.lock; then ${command} >${path}.part 2>&1; mv ${path}.part ${path}; fi`;
  let finished = client.commands.run(once).then(() => true);
  try {
    while (Date.now() < deadline) {
      const done = await Promise.race([finished, sleep(POLL_MS, false, { signal: watching.signal })]);
      if (done) finished = new Promise(() => {});
      const output = await client.fs.readFile(path).catch(() => null);
      if (output) return { stdout_base64: Buffer.from(output).toString("base64") };
    }
    // With no timeout of the service's own, silence may as well be a lost connection.
    throw new Error("the sandbox did not report the command's end");
  } finally {
    watching.abort();
  }
}

serve(({ options, patience_s: patience }) => {
  const { CodeSandbox } = loadSdk(options.sdk, "@codesandbox/sdk");
  /** @type {any} */
  let client = null;
  /** The last reply: the SDK's errors leave its status out. */
  let last = { status: 0, url: "" };

  /** @param {Request} request */
  async function patientFetch(request) {
    if (last.url === request.url && last.status >= 400) tally.retries++;
    for (let retry = 0; ; retry++, tally.retries++) {
      const attempt = (last = { status: 0, url: request.url });
      const limit = new AbortController();
      setTimeout(() => limit.abort(), patience * 1000);
      const response = await fetch(request.clone(), { signal: limit.signal });
      attempt.status = response.status;
      const wait = waitBeforeRetry(request, response, retry);
      if (wait === null) return response;
      await sleep(wait * 1000);
    }
  }

  /** @param {Error} error @returns {never} */
  function explain(error) {
    const { status, url } = last;
    const hint = status === 401 || status === 403 ? " (check CSB_API_KEY)" : "";
    const said = [error.message, error.cause].filter(Boolean).join(": ");
    const cause = error.name === "AbortError" ? `no reply within ${patience} s` : said;
    const message = status >= 400 ? `HTTP ${status}: ${cause}${hint}` : cause;
    throw Object.assign(new Error(message), { refused: url.endsWith("/fork") && status >= 400 && status < 500 });
  }

  const { sandboxes } = new CodeSandbox(options.key, { baseUrl: options.api, fetch: patientFetch });
  /** @type {any} */
  let sandbox = null;

  return {
    async create({ labels, lifetime_s: lifetime }) {
      const tags = Object.entries(labels).map(([label, value]) => tagOf(label, value));
      const { template: id, region: ipcountry } = options;
      sandbox = await sandboxes
        .create({ id, privacy: "private", tags, ipcountry, hibernationTimeoutSeconds: lifetime })
        .catch(explain);
      return { id: sandbox.id };
    },
    async upload({ path, content_base64: content }) {
      client = await sandbox.connect();
      client.onStateChange((/** @type {string} */ state) => state === "CONNECTING" && tally.retries++);
      await client.fs.writeFile(path, Buffer.from(content, "base64"));
    },
    command: ({ command, timeout_s: seconds }) => runToFile(client, command, "/tmp/sandproof-output", seconds),
    async destroy({ id }) {
      client?.dispose();
      client = sandbox = null;
      await sandboxes.delete(id).catch((/** @type {Error} */ error) => last.status === 404 || explain(error));
    },
    async list({ label, value }) {
      const tag = tagOf(label, value);
      const all = await sandboxes.list({ tags: [tag], limit: Infinity, pagination: { pageSize: 50 } }).catch(explain);
      /** @type {{id: string, tags: string[], createdAt: Date}[]} */
      const found = all.sandboxes;
      const ours = found.filter(({ tags }) => tags.includes(tag));
      return { sandboxes: ours.map(({ id, createdAt }) => ({ id, created: createdAt.toJSON() })) };
    },
  };
}, { merged: true });

// Modal, through its JavaScript SDK.
import { loadSdk, send, serve, tally } from "../protocol.mjs";

const APP = "sandproof";
const USUAL_IMAGE = "python:3.12-slim";
const LONGEST_THROTTLE_S = 60;
const GRPC = { INVALID_ARGUMENT: 3, NOT_FOUND: 5, PERMISSION_DENIED: 7, RESOURCE_EXHAUSTED: 8, UNAUTHENTICATED: 16 };

/**
 * The SDK repeats calls by itself, under one idempotency key. Each attempt ends with a trailer.
 * @param {any} call
 * @param {any} options
 * @returns {AsyncGenerator<any, any>}
 */
async function* countRetries(call, options) {
  let attempts = 0;
  /** @param {unknown} trailer */
  const onTrailer = (trailer) => {
    if (attempts++) tally.retries++;
    options.onTrailer?.(trailer);
  };
  return yield* call.next(call.request, { ...options, onTrailer });
}

/** @param {AsyncIterable<Uint8Array>} stream @param {string} name */
async function forward(stream, name) {
  for await (const bytes of stream) {
    send({ event: "output", [`${name}_base64`]: Buffer.from(bytes).toString("base64") });
  }
}

/** @param {any} error @returns {never} */
function explain(error) {
  if (error.code === GRPC.UNAUTHENTICATED) error.message += " (check MODAL_TOKEN_ID and MODAL_TOKEN_SECRET)";
  throw Object.assign(error, { refused: Object.values(GRPC).includes(error.code) });
}

serve(({ options }) => {
  // The SDK takes its endpoint only from the environment, and reads part of that as it loads.
  for (const name of Object.keys(options)) if (name.startsWith("MODAL_")) process.env[name] = options[name];
  const unproxied = process.env.no_grpc_proxy ?? process.env.no_proxy;
  process.env.no_grpc_proxy = [unproxied, "localhost", "127.0.0.1"].filter(Boolean).join();

  const { ModalClient, NotFoundError } = loadSdk(options.sdk, "modal");
  const modal = new ModalClient({ maxThrottleWaitSecs: LONGEST_THROTTLE_S, grpcMiddleware: [countRetries] });
  /** @type {any} */
  let app;
  /** @type {any} */
  let image;
  /** @type {any} */
  let sandbox;

  /** @param {any} error */
  function unlessGone(error) {
    return error instanceof NotFoundError || error.code === GRPC.NOT_FOUND ? null : explain(error);
  }

  return {
    async warm_up() {
      app = await modal.apps.fromName(APP, { createIfMissing: true }).catch(explain);
      image = await modal.images.fromRegistry(options.image ?? USUAL_IMAGE).build(app);
    },
    async create({ labels, lifetime_s: lifetime, network }) {
      const regions = options.region ? [options.region] : undefined;
      sandbox = await modal.sandboxes
        .create(app, image, { timeoutMs: lifetime * 1000, blockNetwork: !network, regions, tags: labels })
        .catch(explain);
      return { id: sandbox.sandboxId };
    },
    async upload({ path, content_base64: content }) {
      await sandbox.filesystem.writeBytes(Buffer.from(content, "base64"), path);
    },
    async command({ command, timeout_s: seconds }) {
      const child = await sandbox.exec(["bash", "-c", command], { mode: "binary", timeoutMs: seconds * 1000 });
      const output = [forward(child.stdout, "stdout"), forward(child.stderr, "stderr")];
      const [code] = await Promise.all([child.wait(), ...output]);
      return { exit_code: code };
    },
    async destroy({ id }) {
      const doomed = sandbox?.sandboxId === id ? sandbox : await modal.sandboxes.fromId(id);
      await doomed.terminate({ wait: true }).catch(unlessGone);
      doomed.detach();
    },
    async list({ label, value }) {
      const sandboxes = [];
      const owner = app ?? (await modal.apps.fromName(APP).catch(unlessGone));
      for await (const found of owner ? modal.sandboxes.list({ appId: owner.appId, tags: { [label]: value } }) : []) {
        sandboxes.push({ id: found.sandboxId, state: "running" });
      }
      return { sandboxes };
    },
  };
});

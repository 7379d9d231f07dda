// A worker that runs a sentence encoder. Python decides what it is given.
import { Tokenizer } from "@huggingface/tokenizers";
import { env, InferenceSession, Tensor } from "onnxruntime-web/wasm";

/** @type {Promise<{session: InferenceSession, tokenizer: Tokenizer}>} */
let started;
/** @type {Promise<unknown>} a session takes one run at a time */
let queue = Promise.resolve();
const parsed = (/** @type {Uint8Array} */ bytes) => JSON.parse(new TextDecoder().decode(bytes));

self.onmessage = ({ data }) => {
  if (data.network) started = start(data);
  else
    queue = queue
      .then(() => answer(data))
      .catch((error) => postMessage({ failure: String(error) }));
};

/** @param {Record<string, Uint8Array>} files */
async function start({ network, tokenizer, runtime }) {
  // Threads would need headers that static hosts do not send.
  Object.assign(env.wasm, { numThreads: 1, wasmBinary: runtime });
  env.logLevel = "fatal";
  const session = await InferenceSession.create(network);
  return { session, tokenizer: new Tokenizer(parsed(tokenizer), {}) };
}

/** @param {{values: any, nRows: number}} request texts as JSON, or else `nRows` rows of tokens */
async function answer({ values, nRows }) {
  const { session, tokenizer } = await started;
  if (!nRows) {
    const ids = parsed(values).map((/** @type {string} */ text) => tokenizer.encode(text).ids);
    return postMessage({ value: JSON.stringify(ids) });
  }
  /** @type {Record<string, BigInt64Array | undefined>} */
  const feeds = {
    input_ids: BigInt64Array.from(values, BigInt),
    attention_mask: new BigInt64Array(values.length).fill(1n),
  };
  const inputs = session.inputNames.map((name) => [
    name,
    new Tensor("int64", feeds[name] ?? new BigInt64Array(values.length), [
      nRows,
      values.length / nRows,
    ]),
  ]);
  const { data, dims } = (await session.run(Object.fromEntries(inputs)))[session.outputNames[0]];
  postMessage({ value: { data, dims } }, { transfer: [Object(data).buffer] });
}

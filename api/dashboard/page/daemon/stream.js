// Reads a job's binary stream, and goes on by its cursor when the connection breaks.
import { withQuery } from "../ui/dom.js";
import { childOf, untilVisible, wait } from "../ui/tasks.js";
import { RETRY, SILENCE_MILLISECONDS, mayPass, overNetwork, readerOf, send } from "./http.js";

const KIND = { json: 1, samples: 2, piece: 3 };
const PREAMBLE = "FDTS\x01\0\0\0";
const CURSOR_BYTES = 72;

// A long history is read in slices of this length, between which the page takes input.
const SLICE_MILLISECONDS = 12;

const decoder = new TextDecoder();

/**
 * The result gives the next bytes in a buffer of their own, or null at the end of the body.
 * @param {Response} response
 */
function byteSource(response) {
  const reader = readerOf(response);
  let chunk = new Uint8Array();
  return async (/** @type {number} */ size) => {
    const bytes = new Uint8Array(size);
    for (let filled = 0; filled < size; ) {
      if (!chunk.length) {
        const { value } = await overNetwork(reader.read(), SILENCE_MILLISECONDS);
        if (!value) return null;
        chunk = value;
      }
      const part = chunk.subarray(0, size - filled);
      bytes.set(part, filled);
      filled += part.length;
      chunk = chunk.subarray(part.length);
    }
    return bytes.buffer;
  };
}

/**
 * @param {ArrayBuffer} body
 * @param {boolean} isPiece Of a snapshot's frame.
 * @returns {DataRecord}
 */
function decodeData(body, isPiece) {
  const head = new DataView(body);
  const lengthAt = isPiece ? 24 : 16;
  const length = head.getUint32(lengthAt, true);
  const components = head.getUint16(lengthAt + 4, true);
  const width = isPiece ? head.getUint16(lengthAt + 6, true) : 8;
  const valuesAt = lengthAt + 8 + CURSOR_BYTES;
  const Row = width === 4 ? Float32Array : Float64Array;
  return {
    type: "data",
    monitor: head.getUint32(0, true),
    step: Number(head.getBigInt64(8, true)),
    firstPoint: isPiece ? Number(head.getBigInt64(16, true)) : 0,
    cursor: decoder.decode(body.slice(valuesAt - CURSOR_BYTES, valuesAt)).replace(/\0+$/, ""),
    values: Array.from(
      { length: components },
      (_, component) => new Row(body, valuesAt + component * length * width, length),
    ),
  };
}

/**
 * @param {Response} response
 * @param {AbortSignal} signal
 * @returns {AsyncGenerator<StreamRecord>}
 */
async function* decode(response, signal) {
  const take = byteSource(response);
  const preamble = await take(PREAMBLE.length);
  if (preamble && decoder.decode(preamble) !== PREAMBLE)
    throw new Error("the daemon's streams are of another version; reload this page");
  let sliceStart = performance.now();
  for (let head; (head = await take(8)); ) {
    const [kind, size] = new Uint32Array(head);
    const body = await take(size);
    if (!body) return;
    if (kind === KIND.json) yield JSON.parse(decoder.decode(body));
    if (kind === KIND.samples || kind === KIND.piece) yield decodeData(body, kind === KIND.piece);
    if (performance.now() - sliceStart > SLICE_MILLISECONDS) {
      await wait({ milliseconds: 0 }, signal);
      sliceStart = performance.now();
    }
  }
}

/**
 * Each sample comes once, but the header comes again after a break. A hidden tab lets go of its
 * connection, since a browser has only six to one host for all its tabs.
 * @param {Pick<ResultSource, "id" | "point" | "signal">} source
 * @param {Query} query
 * @returns {AsyncGenerator<StreamRecord>}
 */
export async function* streamRecords({ id, point, signal }, query) {
  let cursor = "";
  for (;;) {
    await untilVisible(signal);
    const path = withQuery(`v1/jobs/${id}/stream`, { ...query, point, cursor, format: "binary" });
    const connection = childOf(signal);
    try {
      const opened = send(path, { signal: connection.signal });
      for await (const record of decode(await overNetwork(opened, SILENCE_MILLISECONDS), signal)) {
        signal.throwIfAborted();
        if (record.type === "end") {
          if (record.error?.code.startsWith("damaged_")) throw new Error(record.error.message);
          if (record.state === "queued" || record.state === "paused") break; // The daemon stops.
          return;
        }
        if (record.type === "data") cursor = record.cursor;
        yield record;
        if (document.hidden) break;
      }
    } catch (error) {
      if (!mayPass(error)) throw error;
    } finally {
      connection.abort();
    }
    await wait(RETRY, signal);
  }
}

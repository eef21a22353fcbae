// Finds places in JSON text, which a parser does not tell, and lays the text out.

const TOKEN = /"[^"\\\n]*(?:\\.[^"\\\n]*)*"?|[{}[\],:]|[^\s{}[\],:"]+/g;
const LINE_COLUMNS = 88;

/**
 * Takes any text, also one that is not JSON.
 * @param {string} text
 */
export function* tokensOf(text) {
  for (const { 0: token, index: start = 0 } of text.matchAll(TOKEN))
    yield { token, start, end: start + token.length };
}

/**
 * Each value of valid JSON, with its pointer and its key. An object or a list is only its bracket.
 * @param {string} text
 */
export function* valuesOf(text) {
  /** @type {{pointer: string, isObject: boolean, index: number}[]} */
  const open = [];
  /** @type {(Span & {token: string}) | undefined} */
  let key;
  for (const value of tokensOf(text)) {
    const parent = open.at(-1);
    if (value.token === "}" || value.token === "]") open.pop();
    else if (value.token === "," || value.token === ":") continue;
    else if (parent?.isObject && !key) key = value;
    else {
      const step = key ? escapeStep(key.token) : parent && parent.index++;
      const pointer = parent ? `${parent.pointer}/${step}` : "";
      yield { pointer, key, value };
      key = undefined;
      if ("{[".includes(value.token))
        open.push({ pointer, isObject: value.token === "{", index: 0 });
    }
  }
}

/** @param {string} token */
function escapeStep(token) {
  return String(JSON.parse(token)).replaceAll("~", "~0").replaceAll("/", "~1");
}

/**
 * The token at a line and column, which count characters from 1.
 * @param {string} text
 * @param {number} line
 * @param {number} column
 * @returns {Span}
 */
function tokenAt(text, line, column) {
  const lines = text.split("\n", line);
  const last = [...(lines.pop() ?? "")].slice(0, column).join("");
  const offset = lines.reduce((sum, { length }) => sum + length + 1, last.length);
  let found = { start: 0, end: 1 };
  for (const { start, end } of tokensOf(text)) {
    if (start >= offset) break;
    found = { start, end };
  }
  return found;
}

/**
 * Where each of the daemon's problems lies. One about a key that is absent gets the nearest parent.
 * @param {string} text
 * @param {Problem[]} problems
 * @returns {(Span | undefined)[]}
 */
export function placesOf(text, problems) {
  const position = /^line (\d+), column (\d+):/.exec(problems[0]?.message ?? "");
  if (position) return [tokenAt(text, Number(position[1]), Number(position[2]))];
  /** @type {(Span | undefined)[]} */
  const places = problems.map(() => undefined);
  if (!problems.some(({ path }) => path)) return places;
  const paths = problems.map(({ path }) => `${path}/`);
  for (const { pointer, key, value } of valuesOf(text)) {
    const prefix = `${pointer}/`;
    paths.forEach((path, index) => {
      if (!pointer || !path.startsWith(prefix)) return;
      const aboutKey = problems[index].code === "unknown_key" || "{[".includes(value.token);
      places[index] = aboutKey && key ? key : value;
    });
  }
  return places;
}

/**
 * Indents valid JSON, with each object or list that fits on one line. Numbers keep their spelling.
 * @param {string} text
 */
export function tidy(text) {
  const tokens = Array.from(tokensOf(text), ({ token }) => token);
  let next = 0;
  /** @type {(indent: string) => string} */
  function layOut(indent) {
    let head = tokens[next++];
    if (tokens[next] === ":") {
      head += `: ${tokens[next + 1]}`;
      next += 2;
    }
    const close = { "{": "}", "[": "]" }[tokens[next - 1]];
    if (!close) return head;
    const items = [];
    while (tokens[next] !== close) {
      items.push(layOut(`${indent}  `));
      if (tokens[next] === ",") next++;
    }
    next++;
    const line = head + items.join(", ") + close;
    if (indent && indent.length + line.length < LINE_COLUMNS && !line.includes("\n")) return line;
    return `${head}\n${items.map((item) => `${indent}  ${item}`).join(",\n")}\n${indent}${close}`;
  }
  return `${layOut("")}\n`;
}

// Watches calls of functions that are not belay's own, and tells who made them.
'use strict';

const { apply, construct } = Reflect;

/**
 * Shows each call's arguments to see, which may change them. The function keeps its name and properties.
 * @param {any} owner
 * @param {string} name
 * @param {(args: any[]) => void} see
 */
function before(owner, name, see) {
  if (typeof owner[name] !== 'function') return;
  owner[name] = new Proxy(owner[name], {
    apply: (real, self, args) => (see(args), apply(real, self, args)),
    construct: (real, args, target) => (see(args), construct(real, args, target)),
  });
}

/**
 * Lists the files on the stack, innermost first, without belay's own.
 * @param {number} depth
 * @returns {string[]}
 */
function callers(depth) {
  const { prepareStackTrace, stackTraceLimit } = Error;
  try {
    Error.stackTraceLimit = depth;
    Error.prepareStackTrace = (_, sites) => sites.map((site) => site.getFileName());
    const files = /** @type {any} */ (new Error().stack);
    return files.filter((file) => file && !file.startsWith(__dirname)).map((file) => file.replace(/\\/g, '/'));
  } catch {
    return [];
  } finally {
    Reflect.set(Error, 'prepareStackTrace', prepareStackTrace);
    Reflect.set(Error, 'stackTraceLimit', stackTraceLimit);
  }
}

/**
 * Lets change replace what require returns.
 * @param {(request: string, real: any, from: string) => any} change
 */
function onRequire(change) {
  /** @type {any} Its loader is not in Node's types. */
  const Module = require('module');
  const load = Module._load;
  Module._load = function (request, parent) {
    return change(request, load.apply(this, arguments), (parent && parent.filename) || '');
  };
}

/**
 * Calls last after all listeners of the exit of this process or thread.
 * @param {() => void} last
 */
function atExit(last) {
  const { emit } = process;
  process.emit = function (type, ...args) {
    try {
      return emit.call(this, type, ...args);
    } finally {
      if (type === 'exit') last();
    }
  };
}

module.exports = { before, callers, onRequire, atExit };

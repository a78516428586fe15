// Asks of turbo, lage, lerna and wireit what no variable can: to run every
// task, and to go on after one that fails. Loaded by preload.cjs in their process.
'use strict';

/**
 * Puts options in place of the arguments that match, before any that are passed on to the tasks.
 * @param {RegExp} replaced
 * @param {string[]} options
 */
function setOptions(replaced, options) {
  const args = process.argv.slice(2);
  const end = args.includes('--') ? args.indexOf('--') : args.length;
  const own = args.slice(0, end).filter((arg) => !replaced.test(arg));
  process.argv.splice(2, end, ...own, ...options);
}

/** @type {Record<string, (args: string[]) => void>} */
module.exports = {
  turbo(args) {
    // `turbo test` is short for `turbo run test`.
    const namesTests = args.some((arg) => /^test/.test(arg)) && !/^(watch|prune|query|ls)$/.test(args[0]);
    if (args[0] !== 'run' && !namesTests) return;
    const mode = process.argv.indexOf('--env-mode');
    if (mode >= 0) process.argv.splice(mode, 2);
    setOptions(/^--(continue|env-mode)(=|$)/, ['--continue']);
  },

  lage(args) {
    if (/^(cache|init|affected|info|exec|server|-V|--version)$/.test(args[0])) return;
    setOptions(/^--(no-cache|continue)$/, ['--no-cache', '--continue']);
  },

  lerna(args) {
    if (args[0] === 'run') setOptions(/^--(no-)?bail$/, ['--no-bail']);
  },

  // wireit skips a script whose fingerprint is that of its last run, even with its cache off.
  wireit() {
    /** @type {{readFile: Function}} */
    const files = require('fs').promises;
    const { readFile } = files;
    files.readFile = (file, ...rest) =>
      /[\\/]\.wireit[\\/][^\\/]+[\\/]fingerprint$/.test(String(file))
        ? Promise.reject(Object.assign(new Error('no fingerprint'), { code: 'ENOENT' }))
        : readFile(file, ...rest);
    require('module').syncBuiltinESMExports();
  },
};

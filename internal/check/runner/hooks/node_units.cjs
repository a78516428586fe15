// Records where Node itself loads the code: in mocha, in node:test, and in what tests start.
'use strict';
const { existsSync, writeFileSync } = require('fs');
const path = require('path');
const { atExit } = require('./calls.cjs');
const coverage = require('./coverage.cjs');
const { Note } = require('./notes.cjs');
const { Invocation } = require('./units.cjs');
const { usage, watch } = require('./usage.cjs');

function record() {
  usage.tests = new Note();
  watch();
  coverage.watchScripts();
  coverage.start();
}

/** @param {string[]} units */
function endNote(units) {
  coverage.take(usage.tests);
  usage.tests.write(units);
  usage.tests = usage.tests.next();
}

/**
 * Records a child process or a thread for the test that started it.
 * @param {{id: string}} order
 */
function work({ id }) {
  record();
  usage.tests.id = id;
  atExit(() => endNote([]));
}

/**
 * Records or leaves out the file that this child of node:test is to run.
 * @param {string} file
 * @param {(kind: string, fields?: object) => void} log
 */
function nodeTestFile(file, log) {
  const invocation = new Invocation(['node:test'], log);
  const unit = invocation.unit(file);
  const failure = path.join(__dirname, `failed-${process.ppid}`);
  const left = invocation.choose([unit], String).length === 0;
  if (left || existsSync(failure)) {
    if (!left) invocation.stop();
    log('end');
    process.exit(0);
  }
  record();
  /** @param {{whole: boolean, failed: boolean}} outcome */
  const end = ({ whole, failed }) => {
    if (failed && invocation.endsAt(unit)) writeFileSync(failure, '');
    if (!whole) return;
    endNote([unit]);
    invocation.ended[unit] = file;
    invocation.finish();
  };
  return { unit, end };
}

/** Charges a script that starts node:test's files to all of them. */
function nodeTestScript() {
  const invocation = new Invocation(['node:test'], () => {});
  atExit(() => {
    coverage.takeFiles(usage.shared);
    invocation.finish();
  });
}

/**
 * mocha's files share their modules. So all are loaded and keep their order, and each
 * one's note includes those before it.
 */
class MochaRun extends Invocation {
  /** Drops the tests of the files to leave out, and says whether footprints can be trusted. */
  attach({ suite, options }) {
    if (options.parallel || suite.hasOnly()) return false;
    const all = [...suite.tests, ...suite.suites];
    if (!all.every((part) => part.file)) return false;
    const chosen = new Set(this.choose(all, (part) => this.unit(part.file)));
    suite.tests = suite.tests.filter((test) => chosen.has(test));
    suite.suites = suite.suites.filter((inner) => chosen.has(inner));
    if (chosen.size < all.length) options.failZero = false;
    this.parts = [...suite.tests, ...suite.suites];
    return true;
  }

  follow(runner) {
    const unfinished = new Set(this.parts);
    const broken = new Set();
    const begun = new Set();
    let failing;
    endNote([]);
    const endPart = (part) => {
      if (!unfinished.delete(part) || runner._abort) return;
      const unit = this.unit(part.file);
      endNote([unit]);
      if ([...unfinished].some((other) => other.file === part.file)) return;
      if (!broken.has(part.file)) this.ended[unit] = part.file;
      const between = [...unfinished].every((other) => !begun.has(other.file));
      if (failing && unfinished.size > 0 && between && !this.stopped) {
        this.stop();
        runner.abort();
      }
    };
    runner.on('test', (test) => begun.add(test.file));
    runner.on('fail', (test) => {
      if (test.type !== 'test') broken.add(test.file);
      if (test.type !== 'test' && (!test.parent || test.parent.root)) usage.shared.starts ||= 'a hook that failed';
      failing ||= test.file && this.endsAt(this.unit(test.file));
    });
    // The hooks after a test of the root suite have run only when the next part begins.
    const rootTests = this.parts.filter((part) => part.type === 'test');
    const endRootTests = (count = Infinity) => rootTests.splice(0, count).forEach(endPart);
    runner.on('test', (test) => endRootTests(rootTests.indexOf(test)));
    runner.prependListener('suite', (suite) => suite.root || endRootTests());
    runner.on('suite end', (suite) => (suite.root ? endRootTests() : endPart(suite)));
    // What runs only after the last file is the teardown of them all.
    atExit(() => {
      usage.tests.after = '';
      endNote([this.top]);
      this.finish();
    });
  }
}

module.exports = { record, work, nodeTestFile, nodeTestScript, MochaRun };

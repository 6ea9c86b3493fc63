// Node loads this first. It shortens the default lengths of Benchmark.js and of tinybench, which Vitest runs
// too, and leaves out the benchmarks that BENCHGATE_SELECTED does not have on a line.
'use strict';
const fs = require('fs');
const Module = require('module');
const path = require('path');

// Milliseconds and calls. The warm-up is for the JIT.
const TINYBENCH = {time: 50, iterations: 5, warmupTime: 50, warmupIterations: 5};
// In Vitest's worker the JIT and the collector are also busy with Vitest's own code, above all at first.
const VITEST = {...TINYBENCH, time: 150, warmupTime: 150};
const FIRST_IN_VITEST = {...VITEST, warmupTime: 450};
// Seconds for one sample, and after which it stops once it has its least number of samples.
const BENCHMARK_JS = {minTime: 0.025, maxTime: 0.1};

const selected = process.env.BENCHGATE_SELECTED && process.env.BENCHGATE_SELECTED.split('\n');
const vitestsTinybench = process.env.BENCHGATE_TINYBENCH;

// A script may print something of its own around a name.
function isSelected(name) {
  return !selected || vitestsTinybench || !name || selected.some(line => line.includes(String(name).trim()));
}

// The programs that a benchmark starts do not load this file.
function leaveEnvironment() {
  const others = (process.env.NODE_OPTIONS || '').replace(/ ?--require "(\\.|[^"\\])*\/short_run\.cjs"/, '');
  for (const name of ['NODE_OPTIONS', 'BENCHGATE_SELECTED', 'BENCHGATE_TINYBENCH']) delete process.env[name];
  if (others) process.env.NODE_OPTIONS = others;
}

// Has `prepare` called with the object whenever one of these methods is.
function before(prototype, methods, prepare) {
  for (const method of methods) {
    const usual = prototype[method];
    if (!usual) continue;
    prototype[method] = function (...args) {
      leaveEnvironment();
      prepare(this, method);
      return usual.apply(this, args);
    };
  }
}

function shortenTinybench({Bench, Task}) {
  const optionsOf = bench => bench.opts || bench;
  const defaults = optionsOf(new Bench());
  const seen = new WeakSet();
  let isFirst = true;
  function shorten(bench, method) {
    if (!bench || seen.has(bench)) return;
    seen.add(bench);
    const options = optionsOf(bench);
    // With no warm-up, the JIT needs that time within the run.
    const isWarmed = method.startsWith('warmup') || options.warmup === true;
    const usual = !vitestsTinybench ? TINYBENCH : isFirst ? FIRST_IN_VITEST : VITEST;
    isFirst = false;
    const lengths = {...usual, time: usual.time * (isWarmed ? 1 : 3)};
    for (const key in lengths) if (options[key] === defaults[key]) Reflect.set(options, key, lengths[key]);
  }
  before(Bench.prototype, ['warmup', 'run', 'runSync'], (bench, method) => {
    shorten(bench, method);
    for (const {name} of bench.tasks) if (!isSelected(name)) bench.remove(name);
  });
  // Vitest runs tasks by themselves.
  before(Task.prototype, ['warmup'], (task, method) => shorten(task.bench, method));
}

function shortenBenchmarkJs(Benchmark) {
  Object.assign(Benchmark.options, BENCHMARK_JS);
  before(Benchmark.prototype, ['run'], () => {});
  // An empty suite never completes, and a script may wait for that. So it keeps its first benchmark.
  before(Benchmark.Suite.prototype, ['run'], suite => {
    for (let i = suite.length - 1; i >= 0 && suite.length > 1; i--) if (!isSelected(suite[i].name)) suite.splice(i, 1);
  });
}

function watchRequiredFiles() {
  const load = Module.prototype.load;
  Module.prototype.load = function (file) {
    load.call(this, file);
    if (file.endsWith('/benchmark.js') && this.exports && this.exports.runInContext && this.exports.Suite)
      shortenBenchmarkJs(this.exports);
    else if (file.endsWith('/tinybench/dist/index.cjs')) shortenTinybench(this.exports);
  };
}

// The ES module of tinybench that `file` would import, if any.
function tinybenchOf(file) {
  try {
    return path.join(path.dirname(Module.createRequire(file).resolve('tinybench')), 'index.js');
  } catch {
    return undefined;
  }
}

// Nothing tells of an import, so the module is loaded here first.
function loadTinybench(file) {
  if (!file || !fs.existsSync(file)) return;
  if (process.features.require_module) shortenTinybench(require(file));
  else import(require('url').pathToFileURL(file)).then(shortenTinybench);
}

function mainFile() {
  try {
    return fs.realpathSync(require.resolve(path.resolve(process.argv[1])));
  } catch {
    return path.resolve('main.js');
  }
}

const main = mainFile();
if (main.endsWith('/vitest/vitest.mjs')) {
  process.env.BENCHGATE_TINYBENCH = tinybenchOf(main) || '';
  if (Module.enableCompileCache) Module.enableCompileCache(path.join(__dirname, 'compile-cache'));
} else {
  loadTinybench(vitestsTinybench || tinybenchOf(main));
  watchRequiredFiles();
}

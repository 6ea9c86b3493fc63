// Node loads this before Vitest. Version 5 has no --outputJson, so there the flag becomes those of the JSON reporter.
'use strict';
const fs = require('fs');
const path = require('path');

const FLAG = '--outputJson=';
const place = process.argv.findIndex(word => word.startsWith(FLAG));
const main = place > 1 && fs.existsSync(process.argv[1]) ? fs.realpathSync(process.argv[1]) : '';

if (main.endsWith('/vitest/vitest.mjs')) {
  process.env.NODE_OPTIONS = process.env.NODE_OPTIONS.replace(/--require "(\\.|[^"\\])*\/vitest_output\.cjs"/, '').trim();
  if (!process.env.NODE_OPTIONS) delete process.env.NODE_OPTIONS;
  if (parseInt(require(path.join(main, '../package.json')).version) >= 5) {
    const flags = ['--reporter=json', '--outputFile.json=' + process.argv[place].slice(FLAG.length)];
    // The JSON goes to a file, and the log should still say why a run failed.
    if (!process.argv.some(word => word.startsWith('--reporter'))) flags.push('--reporter=default');
    process.argv.splice(place, 1, ...flags);
  }
}

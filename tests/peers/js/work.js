// Eight small jobs. The bench slows `sort` by raising SORT_PASSES.
const SORT_PASSES = 25;
let x = 1;
const numbers = Array.from({ length: 900 }, () => (x = (Math.imul(x, 1664525) + 1013904223) >>> 0) >>> 12);
const records = numbers.slice(0, 100).map((id) => ({ id, name: "w" + id }));
const text = numbers.map((n) => "w" + (n % 300)).join(" ");
const grow = (d) => (d ? { l: grow(d - 1), r: grow(d - 1) } : null);
const size = (n) => (n ? 1 + size(n.l) + size(n.r) : 0);
export const jobs = {
  sort() {
    let s = 0;
    for (let p = 0; p < SORT_PASSES; p++) s += numbers.slice(0, 100).sort((a, b) => a - b)[0];
    return s;
  },
  json: () => JSON.parse(JSON.stringify(records)).length,
  tree: () => size(grow(11)),
  words() {
    const m = new Map();
    for (const w of text.split(" ")) m.set(w, (m.get(w) || 0) + 1);
    return m.size;
  },
  regexp: () => text.match(/w[12]\d7 /g).length,
  matrix() {
    let s = 0;
    for (let i = 0; i < 30; i++)
      for (let j = 0; j < 30; j++)
        for (let k = 0; k < 30; k++) s = (s + Math.imul(numbers[i * 30 + k], numbers[k * 30 + j])) | 0;
    return s;
  },
  hash() {
    let h = 0;
    for (let i = 0; i < text.length; i++) h = Math.imul(h ^ text.charCodeAt(i), 16777619);
    return h;
  },
  sieve() {
    const p = new Uint8Array(20000);
    let c = 0;
    for (let i = 2; i < 20000; i++)
      if (!p[i]) {
        c++;
        for (let j = i * i; j < 20000; j += i) p[j] = 1;
      }
    return c;
  },
};

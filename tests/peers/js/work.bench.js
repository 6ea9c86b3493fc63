import { bench } from "vitest";
import { jobs } from "./work.js";

for (const [name, job] of Object.entries(jobs))
  bench(name, () => {
    job();
  });

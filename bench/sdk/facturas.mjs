// Creates facturas through the TypeScript SDK and prints the seconds that it took.
// Usage: node facturas.mjs N CONCURRENCY BODYFILE, after npm run build in sdk/typescript.
import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { Unavez } from "../../sdk/typescript/dist/esm/index.js";

const [count, concurrency, bodyFile] = process.argv.slice(2);
const body = JSON.parse(readFileSync(bodyFile, "utf8"));
const client = new Unavez();
let left = Number(count);

const start = performance.now();
await Promise.all(
  Array.from({ length: Number(concurrency) }, async () => {
    while (left-- > 0) await client.facturas.crear(body, randomUUID());
  }),
);
console.log(((performance.now() - start) / 1000).toFixed(4));

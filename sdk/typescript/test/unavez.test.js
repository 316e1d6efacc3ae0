import assert from "node:assert/strict";
import { test } from "node:test";
import { inspect } from "node:util";
import { AbortError, firmarWebhook, NetworkError, Unavez, verificarWebhook, WaitTimeoutError, WebhookError } from "unavez";

const secret = "whsec_ZXhhbXBsZSBzZWNyZXQ=";

function answering(answer) {
  const sent = [];
  const fetch = async (url, init) => (sent.push({ url, ...init }), answer());
  return { sent, client: new Unavez({ apiKey: "uv_test_secret", fetch }) };
}

test("waits 1, 2, 4 and 8 s with jitter, and gives each attempt 30 s", async (t) => {
  const timers = [];
  t.mock.method(Math, "random", () => 0.5);
  t.mock.method(globalThis, "setTimeout", (act, ms) => void (timers.push(ms), ms < 30_000 && setImmediate(act)));
  const { client } = answering(() => Promise.reject(new Error("broken")));
  await assert.rejects(client.facturas.crear({}, 481), NetworkError);
  assert.deepEqual(timers, [30_000, 1125, 30_000, 2250, 30_000, 4500, 30_000, 9000, 30_000]);
});

test("sends nothing that could lose a key or an amount", async () => {
  const { client, sent } = answering(() => Response.json({}));
  for (const options of [{ idempotency_key: "a" }, { idempotencyKey: null }, { idempotencyKey: NaN }, { idempotencyKey: {} }, "", null]) {
    await assert.rejects(client.facturas.crear({}, options), TypeError);
  }
  for (const body of [undefined, "{}", [], { detalles: [{ descuento: NaN }] }]) {
    await assert.rejects(client.facturas.crear(body, "key"), TypeError);
  }
  await assert.rejects(client.facturas.crear({}, { signal: AbortSignal.abort() }), (error) => error instanceof AbortError && !error.outcomeUnknown);
  assert.deepEqual(sent, []);

  await client.facturas.crear({ propina: "0.10", cantidad: 9007199254740993n }, "key");
  assert.equal(sent[0].body, '{"propina":"0.10","cantidad":"9007199254740993"}');
  assert.equal(sent[0].headers["Idempotency-Key"], "key");
});

test("checks its settings and hides the key", () => {
  assert.throws(() => new Unavez({ apiKey: "a b" }), /API key/);
  assert.throws(() => new Unavez({ apiKey: "key", url: "localhost:8080" }), /URL/);
  assert.doesNotMatch(inspect(new Unavez("uv_test_secret"), { depth: 9, showHidden: true }), /uv_test_secret/);
});

test("esperar gives up in time", async () => {
  const { client } = answering(() => Response.json({ estado: "EN_PROCESO" }));
  await assert.rejects(client.comprobantes.esperar("cmp_1", { timeoutMs: 20 }), WaitTimeoutError);
});

test("refuses forged and old webhooks", async () => {
  const body = '{"type":"comprobante.autorizado","data":{"razon_social":"Ñandú"}}';
  const sign = (key, minutes) => firmarWebhook(key, "ent_1", new Date(Date.now() - minutes * 60_000), body);
  const genuine = await sign(secret, 4);
  assert.deepEqual(await verificarWebhook(secret, new Headers(genuine), body), JSON.parse(body));
  for (const headers of [await sign(secret, 6), await sign(secret, -6), await sign("whsec_b3RoZXI=", 0), { ...genuine, "webhook-signature": "" }, {}]) {
    await assert.rejects(verificarWebhook(secret, headers, body), WebhookError);
  }
  for (const empty of [undefined, "", "whsec_"]) await assert.rejects(verificarWebhook(empty, genuine, body), /secret is missing/);
  await assert.rejects(verificarWebhook(secret, genuine, JSON.parse(body)), /not parsed/);
});

// Makes, through the TypeScript SDK, each call that is posted to it. See driver_test.go.
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { inspect } from "node:util";
import { Unavez, verificarWebhook } from "unavez";

const emisores = {
  factura: "facturas",
  nota_credito: "notasCredito",
  retencion: "retenciones",
  nota_debito: "notasDebito",
  guia_remision: "guiasRemision",
  liquidacion_compra: "liquidacionesCompra",
};

async function run(call) {
  const retryWaitsMs = Array(4).fill(call.waitMS);
  const client = new Unavez({ apiKey: call.apiKey, url: call.url, timeoutMs: call.timeoutMS, retryWaitsMs });
  if (call.warm) {
    await client.cuenta();
    await new Promise(setImmediate); // fetch frees the connection a turn later
  }
  const signal = call.cancelMS ? AbortSignal.timeout(call.cancelMS) : undefined;
  const emisor = client[emisores[call.tipo]];
  const body = call.tipo ? JSON.parse(call.body) : undefined;
  switch (call.op) {
    case "crear":
      return emisor.crear(body, { idempotencyKey: call.key ?? undefined, signal });
    case "validar":
      return emisor.validar(body, { signal });
    case "cuenta":
      return client.cuenta({ signal });
    case "reenviar":
      return client.comprobantes.reenviar(call.id, body, { signal });
    case "webhook":
      return verificarWebhook(call.secret, call.headers, Buffer.from(call.body));
    case "listar": {
      const all = [];
      for await (const found of client.comprobantes.listar({ ...call.filtros, limite: 2 })) all.push(found);
      return all;
    }
  }
  const value = await client.comprobantes[call.op](call.id, { signal });
  return value instanceof Uint8Array ? Buffer.from(value).toString("base64") : value;
}

function describe(error) {
  const { status, code, errores, requestId, replayed, outcomeUnknown } = error;
  return { message: inspect(error, { depth: 9 }), status, code, errores, requestID: requestId, replayed, unknown: outcomeUnknown };
}

const server = createServer(async (request, response) => {
  const outcome = await run(await json(request)).then((value) => ({ value }), (error) => ({ error: describe(error) }));
  response.end(JSON.stringify(outcome));
}).listen(0, "127.0.0.1", () => console.log(`http://127.0.0.1:${server.address().port}`));
process.stdin.on("end", () => process.exit()).resume();

import { Comprobantes } from "./comprobantes.js";
import { Emisor } from "./emisor.js";
import { type CallOptions, type ClientOptions, Transport } from "./transport.js";
import type * as api from "./types.js";

/**
 * The client of an unavez server.
 *
 * Give each sale an idempotency key of your own, such as its order id. The client then retries by
 * itself, and no retry can issue the sale twice. Without a key a POST is sent only once.
 */
export class Unavez {
  readonly facturas: Emisor<api.FacturaRequest>;
  readonly notasCredito: Emisor<api.NotaCreditoRequest>;
  readonly retenciones: Emisor<api.RetencionRequest>;
  readonly notasDebito: Emisor<api.NotaDebitoRequest>;
  readonly guiasRemision: Emisor<api.GuiaRemisionRequest>;
  readonly liquidacionesCompra: Emisor<api.LiquidacionCompraRequest>;
  readonly comprobantes: Comprobantes;
  readonly #transport: Transport;

  /** The API key alone may stand for the options. */
  constructor(options: ClientOptions | string = {}) {
    const transport = new Transport(typeof options === "string" ? { apiKey: options } : options);
    this.facturas = new Emisor(transport, "/facturas");
    this.notasCredito = new Emisor(transport, "/notas-credito");
    this.retenciones = new Emisor(transport, "/retenciones");
    this.notasDebito = new Emisor(transport, "/notas-debito");
    this.guiasRemision = new Emisor(transport, "/guias-remision");
    this.liquidacionesCompra = new Emisor(transport, "/liquidaciones-compra");
    this.comprobantes = new Comprobantes(transport);
    this.#transport = transport;
  }

  /** The company and environment of the API key, with its credits. */
  cuenta({ signal }: CallOptions = {}): Promise<api.Cuenta> {
    return this.#transport.json({ method: "GET", path: "/cuenta", signal });
  }
}

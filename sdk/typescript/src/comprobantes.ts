import { encode } from "./emisor.js";
import { WaitTimeoutError } from "./errors.js";
import { type Call, type CallOptions, sleep, type Transport } from "./transport.js";
import type { Comprobante, Evento, Eventos, Filtros, Pagina } from "./types.js";

/** What `esperar` takes. */
export interface EsperarOptions extends CallOptions {
  /** How long to keep asking. By default, 2 minutes. */
  timeoutMs?: number;
}

function about(method: Call["method"], id: string, action: string, { signal }: CallOptions): Call {
  return { method, path: `/comprobantes/${encodeURIComponent(id)}${action}`, signal };
}

async function bytes(response: Response): Promise<Uint8Array> {
  return new Uint8Array(await response.arrayBuffer());
}

/** Reads and acts on issued comprobantes. An id may also be a clave de acceso. */
export class Comprobantes {
  readonly #transport: Transport;

  constructor(transport: Transport) {
    this.#transport = transport;
  }

  /** A comprobante as it is now. */
  obtener(id: string, options: CallOptions = {}): Promise<Comprobante> {
    return this.#transport.json(about("GET", id, "", options));
  }

  /**
   * The comprobantes that pass every filter, newest first; pages are fetched as they are needed.
   * A filter with no value is refused, not ignored: a search that dropped it would find a sale
   * that was never invoiced.
   */
  async *listar(filtros: Filtros = {}, { signal }: CallOptions = {}): AsyncGenerator<Comprobante, void> {
    const query = new URLSearchParams();
    for (const [name, value] of Object.entries(filtros) as [string, string | number | undefined][]) {
      query.set(name, String(value ?? ""));
    }
    for (;;) {
      const page = await this.#transport.json<Pagina>({ method: "GET", path: `/comprobantes?${query.toString()}`, signal });
      yield* page.datos;
      if (page.siguiente === null) return;
      query.set("cursor", page.siguiente);
    }
  }

  /** A comprobante, once it is final. A rejection is final too: check its `estado`. */
  async esperar(id: string, { timeoutMs = 120_000, signal }: EsperarOptions = {}): Promise<Comprobante> {
    const deadline = performance.now() + timeoutMs;
    for (let pause = 100; ; pause = Math.min(2 * pause, 2000)) {
      const found = await this.obtener(id, { signal });
      if (found.estado !== "PENDIENTE" && found.estado !== "EN_PROCESO") return found;
      const left = deadline - performance.now();
      if (left <= 0) throw new WaitTimeoutError(`${id} is still ${found.estado} and the server keeps trying; do not issue it again`);
      await sleep(Math.min(pause, left), signal);
    }
  }

  /** The bytes of the signed XML, inside `<autorizacion>` once it is authorised. */
  xml(id: string, options: CallOptions = {}): Promise<Uint8Array> {
    return this.#transport.send(about("GET", id, "/xml", options), bytes);
  }

  /** The RIDE. */
  pdf(id: string, options: CallOptions = {}): Promise<Uint8Array> {
    return this.#transport.send(about("GET", id, "/pdf", options), bytes);
  }

  /** A comprobante's history, oldest first. */
  async eventos(id: string, options: CallOptions = {}): Promise<Evento[]> {
    return (await this.#transport.json<Eventos>(about("GET", id, "/eventos", options))).datos;
  }

  /** Sends a rejected comprobante to the SRI again, under the same number, with a whole new body if one is given. */
  async reenviar(id: string, corrected?: object, options: CallOptions = {}): Promise<Comprobante> {
    return this.#transport.json({
      ...about("POST", id, "/reenviar", options),
      body: corrected && encode(corrected),
      ifUnknown: "look at the comprobante's estado (comprobantes.obtener) before sending it again",
    });
  }

  /** Asks the SRI now, which records an annulment made on its portal. */
  consultar(id: string, options: CallOptions = {}): Promise<Comprobante> {
    return this.#transport.json(about("POST", id, "/consultar", options));
  }
}

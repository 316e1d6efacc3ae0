import { isReplay } from "./errors.js";
import type { CallOptions, Transport } from "./transport.js";
import type { Comprobante, Validacion } from "./types.js";

/** What `crear` takes. */
export interface CrearOptions extends CallOptions {
  /** Your own id for the sale, such as the order's. With it the request is retried; without it, sent once. */
  idempotencyKey?: string | number;
}

/** The answer to `crear`: the comprobante as it was when first stored. */
export interface Emision extends Comprobante {
  /** The key had already issued it, and nothing new was created. */
  replayed: boolean;
}

/** Issues one type of comprobante. */
export class Emisor<Body extends object> {
  readonly #transport: Transport;
  readonly #path: string;

  constructor(transport: Transport, path: string) {
    this.#transport = transport;
    this.#path = path;
  }

  /**
   * Issues a comprobante and returns at once, before the SRI has seen it;
   * `comprobantes.esperar` waits for that. The key alone may stand for the options.
   */
  async crear(body: Body, options: CrearOptions | string | number = {}): Promise<Emision> {
    const { idempotencyKey, signal, ...others }: CrearOptions = typeof options === "object" ? options : { idempotencyKey: options };
    // A misspelt option would otherwise issue the sale with no key.
    for (const name of Object.keys(others)) throw new TypeError(`unknown option ${name}; the options are idempotencyKey and signal`);
    const key = idempotencyKey === undefined ? undefined : checkKey(idempotencyKey);
    const ifUnknown = key
      ? "repeat the call with the same idempotency key and body"
      : "with no idempotency key it was not retried; search by referencia (comprobantes.listar) before sending it again";
    const call = { method: "POST", path: this.#path, body: encode(body), key, ifUnknown, signal } as const;
    return this.#transport.send(call, async (response) => ({
      ...((await response.json()) as Comprobante),
      replayed: isReplay(response.headers),
    }));
  }

  /** Checks a body and computes its totals. It stores nothing. */
  async validar(body: Body, { signal }: CallOptions = {}): Promise<Validacion> {
    return this.#transport.json({ method: "POST", path: `${this.#path}/validar`, body: encode(body), signal });
  }
}

/** An empty key usually is an id that was never filled in, so it does not mean "no key". */
function checkKey(given: unknown): string {
  const key = Number.isSafeInteger(given) ? String(given) : given;
  if (typeof key !== "string" || key.trim() === "" || /\p{Cc}/u.test(key)) {
    throw new TypeError("the idempotency key must be a whole number or text, not empty and with no control characters");
  }
  return key;
}

/** Refuses what is not an object, because the server's refusal would use up the key. */
export function encode(body: object): string {
  const text = JSON.stringify(body, (name, value: unknown) => {
    // JSON would make it null, which the server reads as absent: a discount lost in silence.
    if (typeof value === "number" && !Number.isFinite(value)) throw new TypeError(`${name} is ${value}, which is no amount`);
    return typeof value === "bigint" ? value.toString() : value;
  }) as string | undefined;
  if (!text?.startsWith("{")) throw new TypeError("the body must be an object");
  return text;
}

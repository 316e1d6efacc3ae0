import { AbortError, ApiError, NetworkError, type UnavezError } from "./errors.js";

/** How a client reaches its server. */
export interface ClientOptions {
  /** By default, the variable UNAVEZ_API_KEY. */
  apiKey?: string;
  /** By default, the variable UNAVEZ_URL, or http://127.0.0.1:8080. */
  url?: string;
  /** The limit of each attempt. By default, 30 s. */
  timeoutMs?: number;
  /** The wait before each retry, and so how many there are. By default, 1, 2, 4 and 8 s. */
  retryWaitsMs?: readonly number[];
  /** Replaces the global fetch. It must not retry by itself. */
  fetch?: typeof fetch;
}

/** What every call takes. */
export interface CallOptions {
  /** Ends the call, in a request or between two, with an AbortError. */
  signal?: AbortSignal;
}

export interface Call extends CallOptions {
  method: "GET" | "POST";
  path: string;
  /** Encoded once, so every attempt sends the same bytes. */
  body?: string;
  key?: string;
  /** What to do when the outcome is unknown. Absent for a call that is harmless to repeat. */
  ifUnknown?: string;
}

/** The most that a call waits when told to. Past it the caller decides. */
const LONGEST_RETRY_AFTER_MS = 60_000;
const PASSING_STATUSES = [429, 502, 503, 504];
/** The server gives these after looking the key up, so they also answer for earlier attempts. */
const SETTLING_STATUSES = [402, 409, 422];
const NEVER_CONNECTED = ["ECONNREFUSED", "ENOTFOUND", "EAI_AGAIN", "UND_ERR_CONNECT_TIMEOUT"];

function variable(name: string): string {
  return (globalThis as { process?: { env: Partial<Record<string, string>> } }).process?.env[name] ?? "";
}

/** Sends every request, and is the only place that retries. */
export class Transport {
  readonly #apiKey: string;
  readonly #url: string;
  readonly #timeoutMs: number;
  readonly #waitsMs: readonly number[];
  readonly #fetch: typeof fetch | undefined;

  constructor(options: ClientOptions) {
    this.#apiKey = (options.apiKey || variable("UNAVEZ_API_KEY")).trim();
    if (!/^[!-~]+$/.test(this.#apiKey)) {
      throw new TypeError("the API key is missing or malformed; pass apiKey or set UNAVEZ_API_KEY");
    }
    const url = (options.url ?? (variable("UNAVEZ_URL") || "http://127.0.0.1:8080")).trim();
    if (!/^https?:\/\/[^/]/i.test(url) || !URL.canParse(url)) {
      throw new TypeError("the server's URL must be like https://host or http://host:8080");
    }
    this.#url = `${url.replace(/\/+$/, "")}/api/v1`;
    this.#timeoutMs = options.timeoutMs ?? 30_000;
    this.#waitsMs = options.retryWaitsMs ?? [1000, 2000, 4000, 8000];
    this.#fetch = options.fetch;
  }

  json<T>(call: Call): Promise<T> {
    return this.send(call, (response) => response.json() as Promise<T>);
  }

  /** Reading the answer is part of an attempt, so one that breaks halfway is retried too. */
  async send<T>(call: Call, read: (response: Response) => Promise<T>): Promise<T> {
    const waits = call.method === "POST" && call.key === undefined ? [] : [...this.#waitsMs];
    let unknown = false;
    for (;;) {
      if (call.signal?.aborted) throw explain(aborted(call.signal), call, unknown);
      let error: UnavezError;
      try {
        return await this.#attempt(call, read);
      } catch (cause) {
        error = cause instanceof ApiError ? cause : unanswered(cause, call.signal);
      }
      let asked = 0;
      let passing = error instanceof NetworkError;
      if (error instanceof ApiError) {
        asked = error.retryAfterMs;
        passing = PASSING_STATUSES.includes(error.status) && asked <= LONGEST_RETRY_AFTER_MS;
        unknown = error.status >= 500 || (unknown && !SETTLING_STATUSES.includes(error.status));
      } else {
        unknown ||= !NEVER_CONNECTED.includes(rootCause(error).code ?? "");
      }
      const wait = waits.shift();
      if (!passing || wait === undefined) throw explain(error, call, unknown);
      await sleep(Math.max(wait, asked) + (Math.random() * wait) / 4, call.signal);
    }
  }

  async #attempt<T>(call: Call, read: (response: Response) => Promise<T>): Promise<T> {
    const headers: Record<string, string> = { "X-API-Key": this.#apiKey };
    if (call.body !== undefined) headers["Content-Type"] = "application/json";
    // fetch takes a header as bytes, one to a character.
    if (call.key !== undefined) headers["Idempotency-Key"] = String.fromCharCode(...new TextEncoder().encode(call.key));
    const attempt = new AbortController();
    const release = whenOver(this.#timeoutMs, call.signal, () => {
      attempt.abort(new Error(`timed out after ${this.#timeoutMs} ms`));
    });
    try {
      const init = { method: call.method, headers, body: call.body, redirect: "manual", signal: attempt.signal } as const;
      const response = await (this.#fetch ?? fetch)(this.#url + call.path, init);
      if (!response.ok) throw new ApiError(response, await response.text());
      return await read(response);
    } finally {
      release();
    }
  }
}

function aborted(signal: AbortSignal): AbortError {
  return new AbortError("the call was aborted", { cause: signal.reason });
}

function unanswered(cause: unknown, signal?: AbortSignal): UnavezError {
  if (signal?.aborted) return aborted(signal);
  const { message, code } = rootCause(cause);
  return new NetworkError(`no whole answer from the server: ${message || code || "unknown cause"}`, { cause });
}

/** fetch says only "fetch failed", and keeps the reason in its cause. */
function rootCause(error: unknown): { message?: string; code?: string } {
  const found = (error ?? {}) as { message?: string; cause?: unknown };
  return found.cause ? rootCause(found.cause) : found;
}

function explain(error: UnavezError, call: Call, unknown: boolean): UnavezError {
  if (unknown && call.ifUnknown !== undefined) {
    const explained = `${error.message}; the outcome is unknown: ${call.ifUnknown}`;
    // An uncaught error is shown by its stack, which holds a copy of the message.
    error.stack = error.stack?.replace(error.message, () => explained);
    error.message = explained;
    error.outcomeUnknown = true;
  }
  return error;
}

/** Calls `act` after a time or on a signal, unless the function that it returns is called first. */
function whenOver(ms: number, signal: AbortSignal | undefined, act: () => void): () => void {
  const timer = setTimeout(act, signal?.aborted ? 0 : ms);
  signal?.addEventListener("abort", act);
  return () => {
    clearTimeout(timer);
    signal?.removeEventListener("abort", act);
  };
}

/** Waits for a time, or until the signal aborts. */
export function sleep(ms: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const release = whenOver(ms, signal, () => {
      release();
      resolve();
    });
  });
}

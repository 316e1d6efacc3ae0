import type { Fault, Problem } from "./types.js";

/** The base of every error from a call. Wrong arguments throw a TypeError instead. */
export class UnavezError extends Error {
  override name = "UnavezError";
  /** The server may have carried the call out. The message says how to find out. */
  outcomeUnknown = false;
}

/** No whole answer arrived: a broken connection or a timeout. */
export class NetworkError extends UnavezError {
  override name = "NetworkError";
}

/** The caller's signal ended the call. Its reason is the `cause`. */
export class AbortError extends UnavezError {
  override name = "AbortError";
}

/** `esperar` ran out of time. The server goes on working on the comprobante. */
export class WaitTimeoutError extends UnavezError {
  override name = "WaitTimeoutError";
}

/** A webhook delivery is not authentic, or is too old. */
export class WebhookError extends UnavezError {
  override name = "WebhookError";
}

/** An answer other than a success. */
export class ApiError extends UnavezError {
  override name = "ApiError";
  readonly status: number;
  /** A stable code, such as "idempotency_conflict"; empty if the answer came from a proxy. */
  readonly code: string;
  /** What happened and what to do, in Spanish. */
  readonly detail: string;
  /** Every fault of a body that was refused with "validation_error". */
  readonly errores: Fault[];
  readonly requestId: string;
  /** This is the stored refusal of an earlier request with the same key. Another try needs a new key. */
  readonly replayed: boolean;
  /** The wait that the server asked for, or 0. */
  readonly retryAfterMs: number;

  constructor(response: Response, content: string) {
    const problem = readProblem(content);
    const redirect = "redirects are not followed; give the client the server's final URL";
    const detail = response.status < 400 ? redirect : (problem.detail ?? response.statusText);
    const { code = "", errores = [] } = problem;
    const requestId = response.headers.get("X-Request-Id") ?? "";
    const replayed = isReplay(response.headers);
    const parts = [
      `${`${response.status} ${code}`.trim()}: ${detail}`,
      ...errores.map(({ campo, mensaje }) => (campo ? `[${campo}: ${mensaje}]` : `[${mensaje}]`)),
      replayed && "(replayed from the first request with this idempotency key; another try needs a new key)",
      requestId && `(${requestId})`,
    ];
    super(parts.filter(Boolean).join(" "));
    this.status = response.status;
    this.code = code;
    this.detail = detail;
    this.errores = errores;
    this.requestId = requestId;
    this.replayed = replayed;
    this.retryAfterMs = readRetryAfter(response.headers.get("Retry-After") ?? "");
  }
}

/** Whether an answer repeats the one stored under its idempotency key. */
export function isReplay(headers: Headers): boolean {
  return headers.get("Idempotent-Replayed") === "true";
}

function readProblem(content: string): Partial<Problem> {
  try {
    return (JSON.parse(content) as Partial<Problem> | null) ?? {};
  } catch {
    return {}; // a proxy's page, whose status says enough
  }
}

function readRetryAfter(value: string): number {
  return /^\d+$/.test(value) ? Number(value) * 1000 : Math.max(0, Date.parse(value) - Date.now() || 0);
}

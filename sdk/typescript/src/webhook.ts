import { WebhookError } from "./errors.js";
import type { NotificacionCertificado, NotificacionComprobante } from "./types.js";

/** A request's headers, as fetch or Node gives them. */
export type WebhookHeaders = { get(name: string): string | null } | Record<string, string | string[] | undefined>;

/** Bounds how long a captured delivery can be played again. */
const TOLERANCE_MS = 5 * 60_000;

/**
 * Checks a delivery's Standard Webhooks signature and age, and returns its event. The body must be
 * as it was received, not parsed. An event may arrive more than once, with the same `webhook-id`.
 */
export async function verificarWebhook(
  secret: string,
  headers: WebhookHeaders,
  body: string | Uint8Array,
): Promise<NotificacionComprobante | NotificacionCertificado> {
  const id = header(headers, "webhook-id");
  const timestamp = header(headers, "webhook-timestamp");
  if (!id || !/^\d+$/.test(timestamp)) throw new WebhookError("webhook-id or webhook-timestamp is missing or malformed");
  const genuine = await sign(secret, id, timestamp, body);
  if (!header(headers, "webhook-signature").split(" ").some((signature) => equalInConstantTime(signature, genuine))) {
    throw new WebhookError("no signature matches; check the secret, and pass the body as it was received");
  }
  if (Math.abs(Date.now() - Number(timestamp) * 1000) > TOLERANCE_MS) {
    throw new WebhookError("its timestamp is more than 5 minutes from this clock");
  }
  return JSON.parse(typeof body === "string" ? body : new TextDecoder().decode(body)) as NotificacionComprobante;
}

/** The headers that the server would send with a body, for testing your receiver. */
export async function firmarWebhook(secret: string, id: string, sent: Date, body: string | Uint8Array): Promise<Record<string, string>> {
  const timestamp = String(Math.floor(sent.getTime() / 1000));
  return { "webhook-id": id, "webhook-timestamp": timestamp, "webhook-signature": await sign(secret, id, timestamp, body) };
}

function header(headers: WebhookHeaders, name: string): string {
  if (typeof headers.get === "function") return headers.get(name) ?? "";
  const found = Object.entries(headers).find(([key]) => key.toLowerCase() === name);
  return [found?.[1] ?? ""].flat().join(" ");
}

async function sign(secret: string | undefined, id: string, timestamp: string, body: unknown): Promise<string> {
  const encoded = /^(?:whsec_)?([A-Za-z0-9+/]{2,}={0,2})$/.exec(secret?.trim() ?? "")?.[1];
  if (!encoded) throw new TypeError("the webhook's secret is missing or malformed; it looks like whsec_…");
  if (typeof body !== "string" && !ArrayBuffer.isView(body)) throw new TypeError("pass the body as it was received, not parsed");
  const raw = Uint8Array.from(atob(encoded), (char) => char.charCodeAt(0));
  const key = await crypto.subtle.importKey("raw", raw, { name: "HMAC", hash: "SHA-256" }, false, ["sign"]);
  const content = await new Blob([`${id}.${timestamp}.`, body as BlobPart]).arrayBuffer();
  return `v1,${btoa(String.fromCharCode(...new Uint8Array(await crypto.subtle.sign("HMAC", key, content))))}`;
}

function equalInConstantTime(given: string, genuine: string): boolean {
  let difference = given.length ^ genuine.length;
  for (let i = 0; i < genuine.length; i++) difference |= given.charCodeAt(i) ^ genuine.charCodeAt(i);
  return difference === 0;
}

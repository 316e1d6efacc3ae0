export { Unavez } from "./client.js";
export type { Comprobantes, EsperarOptions } from "./comprobantes.js";
export type { CrearOptions, Emision, Emisor } from "./emisor.js";
export { AbortError, ApiError, NetworkError, UnavezError, WaitTimeoutError, WebhookError } from "./errors.js";
export type { CallOptions, ClientOptions } from "./transport.js";
export type * from "./types.js";
export { firmarWebhook, verificarWebhook, type WebhookHeaders } from "./webhook.js";

"""Makes, through the Python SDK, each call that is posted to it. See driver_test.go."""

import base64
import json
import sys
import threading
import traceback
from decimal import Decimal
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from unavez import UnavezClient, verificar_webhook

EMISORES = {
    "factura": "facturas",
    "nota_credito": "notas_credito",
    "retencion": "retenciones",
    "nota_debito": "notas_debito",
    "guia_remision": "guias_remision",
    "liquidacion_compra": "liquidaciones_compra",
}


def run(call):
    waits = [call["waitMS"] / 1000] * 4
    client = UnavezClient(call["apiKey"], url=call["url"], timeout=call["timeoutMS"] / 1000, retry_waits=waits)
    if call["warm"]:
        client.cuenta()
    cancel = None
    if call["cancelMS"]:
        cancel = threading.Event()
        threading.Timer(call["cancelMS"] / 1000, cancel.set).start()
    emisor = body = None
    if call["tipo"]:
        emisor = getattr(client, EMISORES[call["tipo"]])
        body = json.loads(call["body"], parse_float=Decimal if call["typed"] else float)
    match call["op"]:
        case "crear":
            return emisor.crear(body, call["key"], cancel=cancel)
        case "validar":
            return emisor.validar(body, cancel=cancel)
        case "cuenta":
            return client.cuenta(cancel=cancel)
        case "reenviar":
            return client.comprobantes.reenviar(call["id"], body, cancel=cancel)
        case "webhook":
            return verificar_webhook(call["secret"], call["headers"], call["body"].encode())
        case "listar":
            return list(client.comprobantes.listar(limite=2, **call["filtros"]))
    value = getattr(client.comprobantes, call["op"])(call["id"], cancel=cancel)
    return base64.b64encode(value).decode() if isinstance(value, bytes) else value


def describe(error):
    names = {"requestID": "request_id", "unknown": "outcome_unknown"}
    fields = ("status", "code", "errores", "replayed", *names)
    found = {name: getattr(error, names.get(name, name), None) for name in fields}
    return {"message": traceback.format_exc() + repr(vars(error)), **found}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        call = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        try:
            outcome = {"value": run(call)}
        except Exception as error:
            outcome = {"error": describe(error)}
        self.send_response_only(200)
        self.end_headers()
        self.wfile.write(json.dumps(outcome).encode())


ThreadingHTTPServer.request_queue_size = 128
server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
threading.Thread(target=server.serve_forever, daemon=True).start()
print(f"http://127.0.0.1:{server.server_port}", flush=True)
sys.stdin.read()

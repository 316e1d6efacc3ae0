import json
import os
import pickle
import queue
import threading
import time
import unittest
from contextlib import suppress
from datetime import date
from decimal import Decimal
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from unittest import mock

import unavez

SECRET = "whsec_ZXhhbXBsZSBzZWNyZXQ="


class Handler(BaseHTTPRequestHandler):
    """Echoes the request, and behaves as its idempotency key says."""

    protocol_version = "HTTP/1.1"

    def do_POST(self):
        body, key = self.rfile.read(int(self.headers.get("Content-Length", 0))), self.headers["Idempotency-Key"]
        echo = {"body": body.decode(), "key": key, "port": self.client_address[1], "estado": "EN_PROCESO"}
        content = json.dumps(echo).encode()
        self.send_response_only(503 if key == "down" else 200)
        self.send_header("Content-Length", str(len(content)))
        if key == "close":
            self.send_header("Connection", "close")
        self.end_headers()
        with suppress(OSError):
            for byte in content:
                self.wfile.write(bytes([byte]))
                time.sleep(0.05 if key == "drip" else 0)
        self.close_connection |= key == "hang up"

    do_GET = do_POST


class Server(ThreadingHTTPServer):
    def shutdown_request(self, request):
        super().shutdown_request(request)
        self.closed.put(True)


class ClientTest(unittest.TestCase):
    def setUp(self):
        self.server = Server(("127.0.0.1", 0), Handler)
        self.server.closed = queue.Queue()
        threading.Thread(target=self.server.serve_forever, args=[0.01]).start()
        self.url = f"http://127.0.0.1:{self.server.server_port}"
        self.client = unavez.UnavezClient("uv_test_secret", url=self.url)
        for cleanup in (self.server.server_close, self.server.shutdown, self.client.close):
            self.addCleanup(cleanup)

    def port(self, key=None):
        return self.client.facturas.crear({}, key)["port"]

    def test_keeps_every_digit(self):
        body = {"a": [Decimal("123456789012.123456"), Decimal("7.80"), 75.0, True, None], "ñ": date(2027, 1, 2)}
        echo = self.client.facturas.crear(body, 481)
        self.assertEqual(echo["body"], '{"a":[123456789012.123456,7.80,75.0,true,null],"\\u00f1":"2027-01-02"}')
        self.assertEqual(echo["key"], "481")

    def test_refuses_what_could_lose_a_key_or_an_amount(self):
        for body, key in [("{}", 1), ({"a": float("nan")}, 1), ({"a": Decimal("NaN")}, 1), ({}, object()), ({}, "")]:
            with self.subTest(body=body, key=key), self.assertRaises((TypeError, ValueError)):
                self.client.facturas.crear(body, key)

    def test_refuses_bad_settings(self):
        for api_key, url in [("a b", self.url), ("key", "localhost:8080")]:
            with self.assertRaises(ValueError):
                unavez.UnavezClient(api_key, url=url)

    def test_waits_grow_and_the_error_can_be_pickled(self):
        with mock.patch("unavez._transport.sleep") as sleep, self.assertRaises(unavez.ApiError) as caught:
            self.port("down")
        for call, wait in zip(sleep.call_args_list, (1, 2, 4, 8), strict=True):
            self.assertTrue(wait < call.args[0] <= wait * 1.25)
        copy = pickle.loads(pickle.dumps(caught.exception))
        self.assertEqual((copy.status, copy.outcome_unknown, str(copy)), (503, True, str(caught.exception)))

    def test_reuses_a_connection_only_while_it_is_open(self):
        for ending in ("hang up", "close"):
            first = self.port()
            self.assertEqual(self.port(ending), first)
            self.server.closed.get(timeout=30)
            self.assertNotEqual(self.port(), first)

    def test_a_forked_worker_makes_its_own_connection(self):
        first = self.port()
        with mock.patch("os.getpid", return_value=os.getpid() + 1):
            self.assertNotEqual(self.port(), first)

    def test_the_timeout_covers_the_whole_answer(self):
        client = unavez.UnavezClient("key", url=self.url, timeout=0.5, retry_waits=())
        with self.assertRaisesRegex(unavez.NetworkError, "timed out"):
            client.facturas.crear({}, "drip")

    def test_a_call_cancelled_beforehand_has_a_known_outcome(self):
        cancel = threading.Event()
        cancel.set()
        with self.assertRaises(unavez.CancelledError) as caught:
            self.client.facturas.crear({}, cancel=cancel)
        self.assertFalse(caught.exception.outcome_unknown)

    def test_esperar_gives_up_in_time(self):
        with self.assertRaises(unavez.WaitTimeoutError):
            self.client.comprobantes.esperar("cmp_1", timeout=0.02)


class WebhookTest(unittest.TestCase):
    def test_refuses_forged_and_old_deliveries(self):
        body = '{"type":"comprobante.autorizado","data":{"razon_social":"Ñandú"}}'

        def sign(secret, minutes):
            return unavez.firmar_webhook(secret, "ent_1", time.time() - minutes * 60, body)

        genuine = sign(SECRET, 4)
        self.assertEqual(unavez.verificar_webhook(SECRET, genuine, body.encode()), json.loads(body))
        forged = [sign("whsec_b3RoZXI=", 0), genuine | {"webhook-signature": "v1,ñ"}, {}]
        for headers in [sign(SECRET, 6), sign(SECRET, -6), *forged]:
            with self.subTest(headers), self.assertRaises(unavez.WebhookError):
                unavez.verificar_webhook(SECRET, headers, body)
        for empty in (None, "", "whsec_"):
            with self.assertRaisesRegex(ValueError, "secret is missing"):
                unavez.verificar_webhook(empty, genuine, body)

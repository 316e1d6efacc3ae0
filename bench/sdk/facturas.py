"""Creates facturas through the Python SDK and prints the seconds that it took.

Usage: PYTHONPATH=sdk/python/src python3 facturas.py N CONCURRENCY BODYFILE
"""

import json
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from pathlib import Path
from uuid import uuid4

from unavez import UnavezClient

count, concurrency = int(sys.argv[1]), int(sys.argv[2])
body: dict[str, object] = json.loads(Path(sys.argv[3]).read_bytes(), parse_float=Decimal)
client = UnavezClient()


def work(worker: int) -> None:
    for _ in range(worker, count, concurrency):
        client.facturas.crear(body, uuid4())


start = time.perf_counter()
with ThreadPoolExecutor(concurrency) as workers:
    list(workers.map(work, range(concurrency)))
print(f"{time.perf_counter() - start:.4f}")

"""A fixed loopback address in front of a server, which can be far away, move or be gone."""

import asyncio
from contextlib import suppress
from urllib.parse import urlsplit

from infra.local.processes import LOOPBACK, free_port


class Relay:
    def __init__(self):
        self.port = free_port()
        self.delay = 0.0  # Added to every round trip.
        self._server = None

    async def open(self, url):
        """Lead to the server at `url`, and return the same URL by way of the relay."""
        port = urlsplit(url).port

        async def connect(reader, writer):
            with suppress(OSError, asyncio.CancelledError):
                far_reader, far_writer = await asyncio.open_connection(LOOPBACK, port)
                await asyncio.gather(self._pass(reader, far_writer, True), self._pass(far_reader, writer))
            writer.close()

        self._server = await asyncio.start_server(connect, LOOPBACK, self.port)
        return url.replace(f"{LOOPBACK}:{port}", f"{LOOPBACK}:{self.port}")

    def close(self):
        self._server.close()

    async def _pass(self, reader, writer, delayed=False):
        loop, queue = asyncio.get_running_loop(), asyncio.Queue()

        async def read():
            with suppress(OSError):
                while data := await reader.read(1 << 20):
                    queue.put_nowait((loop.time() + self.delay * delayed, data))
            queue.put_nowait(None)

        async def write():
            # Timed from arrival, so that a request sent in two pieces is not delayed twice.
            while piece := await queue.get():
                await asyncio.sleep(piece[0] - loop.time())
                if not writer.is_closing():
                    writer.write(piece[1])
            writer.close()

        await asyncio.gather(read(), write())

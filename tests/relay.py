"""A TCP relay that stands for a firewall which forgets a connection, and tells neither end."""

import math
import select
import socket
import threading
from contextlib import suppress


class Relay:
    def __init__(self, to_port, first_falls_silent_after):
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        threading.Thread(target=self._accept, args=(to_port, first_falls_silent_after), daemon=True).start()

    def _accept(self, to_port, room):
        with suppress(OSError):
            while True:
                ends = self._listener.accept()[0], socket.create_connection(("127.0.0.1", to_port))
                threading.Thread(target=self._pass_on, args=(*ends, room), daemon=True).start()
                room = math.inf

    def _pass_on(self, client, server, room):
        with client, server, suppress(OSError):
            while data := (sender := select.select([client, server], [], [])[0][0]).recv(65536):
                if room > 0:
                    (server if sender is client else client).sendall(data)
                room -= len(data)

    def close(self):
        with self._listener, suppress(OSError):
            self._listener.shutdown(socket.SHUT_RDWR)

"""Keeps requests within a source's allowance."""

import threading
import time
from collections import deque
from collections.abc import Mapping


class Pace:
    def __init__(self, stop: threading.Event) -> None:
        self._stop = stop
        self._lock = threading.Lock()
        self._sent: deque[float] = deque(maxlen=100_000)
        self._not_before = 0.0

    def wait(self, allowance: Mapping[int, int]) -> None:
        """Blocks until one more request fits `allowance`, which gives requests by window in seconds."""
        with self._lock:
            full = [self._sent[-most] + seconds for seconds, most in allowance.items() if len(self._sent) >= most]
            # Again after each wait, since a reply may have asked for a pause meanwhile.
            while (left := max([self._not_before, *full]) - time.monotonic()) > 0 and not self._stop.wait(left):
                pass
            self._sent.append(time.monotonic())

    def pause(self, seconds: float) -> None:
        self._not_before = max(self._not_before, time.monotonic() + seconds)

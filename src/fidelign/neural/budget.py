"""The wall-clock budget, which is also the clock of the learning-rate schedule."""

import time


class Budget:
    """Seconds from a start. ``reserve`` is kept back for what follows the last update."""

    def __init__(self, seconds: float, started: float) -> None:
        self.seconds = seconds
        self.reserve = 2.0  # starting Python, saving the model and leaving
        self._started = started
        self._schedule_start = 0.0

    def elapsed(self) -> float:
        """Seconds used so far."""
        return time.monotonic() - self._started

    def start_schedule(self) -> None:
        """Mark the first update."""
        self._schedule_start = self.elapsed()

    def progress(self) -> float:
        """The share used of the time that was left for updates. It may pass 1."""
        available = self.seconds - self.reserve - self._schedule_start
        return (self.elapsed() - self._schedule_start) / available if available > 0 else 1.0

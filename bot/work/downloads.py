"""Fetches models in the background, so that only the commands that need one have to wait."""

import asyncio
import logging
import math
import threading
import time
from collections.abc import Collection, Iterable
from concurrent.futures import Future
from dataclasses import dataclass

from lessons.kit.lab import Download, DownloadFailed, Host
from lessons.kit.reply import Refusal
from lessons.kit.script.perform import still_fetching
from lessons.kit.text import counted

log = logging.getLogger(__name__)

RETRY_SECONDS, LONGEST_RETRY_SECONDS = 120, 3600  # the wait doubles with each failure


@dataclass
class _Attempt:
    finished: Future[None]
    earlier_failures: int = 0
    failed_at: float | None = None

    @property
    def seconds_to_retry(self) -> float:
        wait = min(RETRY_SECONDS * 2**self.earlier_failures, LONGEST_RETRY_SECONDS)
        return self.failed_at + wait - time.monotonic() if self.failed_at else 0


class Downloads:
    def __init__(self, host: Host, *, patient: bool) -> None:
        """With `patient`, a command waits for a download. Without it, the command is refused."""
        self.host, self.patient = host, patient
        self._attempts: dict[Download, _Attempt] = {}

    def begin(self, download: Download) -> None:
        """Starts a download, unless it is there, is on its way, or failed a moment ago."""
        if download.is_ready(self.host):
            return
        last = self._attempts.get(download)
        if last and (not last.finished.done() or last.seconds_to_retry > 0):
            return
        if download.is_damaged(self.host):
            log.warning("A file of %s is damaged, so it is fetched again.", download.title)
        failures = last.earlier_failures + 1 if last and last.failed_at else 0
        attempt = self._attempts[download] = _Attempt(Future(), failures)
        # A daemon, so that stopping the bot doesn't wait for it.
        threading.Thread(target=self._fetch, args=(download, attempt), daemon=True).start()

    async def keep_trying(self, watched: Collection[Download] = (), every: float = 2) -> None:
        """Starts failed downloads again when they are due, and watched ones that are damaged."""
        while True:
            await asyncio.sleep(every)
            damaged = [each for each in watched if each.is_damaged(self.host)]
            for download in (*self._attempts, *damaged):
                self.begin(download)

    async def require(self, downloads: Iterable[Download]) -> None:
        """Starts those that are missing, and waits for them or refuses."""
        missing = [each for each in downloads if not each.is_ready(self.host)]
        for download in missing:
            self.begin(download)
        for download in missing:
            if attempt := self._attempts.get(download):  # none if another process fetched it
                await self._wait_for(download, attempt)

    async def _wait_for(self, download: Download, attempt: _Attempt) -> None:
        if self.patient:
            await asyncio.shield(asyncio.wrap_future(attempt.finished))
        if attempt.failed_at:
            wait = counted(max(1, math.ceil(attempt.seconds_to_retry / 60)), "minute")
            raise Refusal(
                f"I couldn't get {download.title}, which this needs. I'll try again within {wait}. "
                "Everything else works as usual, and the bot's log has the cause."
            )
        if not attempt.finished.done():
            raise still_fetching(download, self.host)

    def _fetch(self, download: Download, attempt: _Attempt) -> None:
        try:
            download.fetch(self.host)
        except Exception as error:
            attempt.failed_at = time.monotonic()
            unexpected = not isinstance(error, DownloadFailed)
            log.warning("Could not get %s: %s", download.title, error, exc_info=unexpected)
        attempt.finished.set_result(None)

"""Fetches what a lab needs in the background, so that only its own channel has to wait."""

import asyncio
import logging
import threading
import time
from concurrent.futures import Future
from dataclasses import dataclass

from lessons.kit.lab import Download, DownloadFailed, Host
from lessons.kit.reply import Refusal

log = logging.getLogger(__name__)

RETRY_SECONDS = 120


@dataclass
class _Attempt:
    finished: Future[None]
    failed_at: float | None = None


class Downloads:
    def __init__(self, host: Host, *, patient: bool) -> None:
        """A patient front end waits for a download, where others refuse for the time being."""
        self.host, self.patient = host, patient
        self._attempts: dict[Download, _Attempt] = {}

    def begin(self, download: Download) -> None:
        """Does nothing if it is there, is on its way, or failed a moment ago."""
        if download.is_ready(self.host):
            return
        if (last := self._attempts.get(download)) and (
            not last.finished.done()
            or (last.failed_at and time.monotonic() - last.failed_at < RETRY_SECONDS)
        ):
            return
        attempt = self._attempts[download] = _Attempt(Future())
        # A daemon, so that stopping the bot doesn't wait for it.
        threading.Thread(target=self._fetch, args=(download, attempt), daemon=True).start()

    async def require(self, download: Download | None) -> None:
        if download is None or download.is_ready(self.host):
            return
        self.begin(download)
        attempt = self._attempts[download]
        if self.patient:
            await asyncio.shield(asyncio.wrap_future(attempt.finished))
        if attempt.failed_at:
            raise Refusal(
                f"I couldn't get {download.title} that this lesson needs. I'll try again in a few "
                "minutes, and the other lessons work as usual. The bot's log has the cause."
            )
        if not attempt.finished.done():
            raise Refusal(f"I'm still fetching {download.title}. Please try again in a minute.")

    def _fetch(self, download: Download, attempt: _Attempt) -> None:
        try:
            download.fetch(self.host)
        except Exception as error:
            attempt.failed_at = time.monotonic()
            unexpected = not isinstance(error, DownloadFailed)
            log.warning("Could not get %s: %s", download.title, error, exc_info=unexpected)
        attempt.finished.set_result(None)

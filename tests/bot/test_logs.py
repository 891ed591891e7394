import logging

import pytest

from bot.terminal import Redacting


@pytest.mark.parametrize(
    "text",
    [
        "token SECRET failed",
        "redis://:hidden@host:6379/0",
        "postgresql://me:hid@den@host/db",
        "postgresql://host/db?password=hidden&sslmode=require",
        "PATCH /webhooks/123/hidden/messages/@original",
    ],
)
def test_secrets_are_taken_out_of_tracebacks_too(text):
    error = ValueError(text)
    record = logging.makeLogRecord({"msg": text, "exc_info": (ValueError, error, None)})
    written = Redacting("SECRET").format(record)
    assert written.count("***") == 2
    assert not any(part in written for part in ("SECRET", "hid", "den"))

"""PostgreSQL and Redis servers of a test's own, on loopback. Without their programs it skips."""

import os
import shutil
import socket
import subprocess
import tempfile
import time
import uuid
from pathlib import Path

import pytest

PASSWORD = "made-up-password"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def program(name):
    debian = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"))
    return (debian and debian[-1]) or shutil.which(name) or pytest.skip(f"needs {name}")


class Postgres:
    def __init__(self):
        self.psycopg = pytest.importorskip("psycopg")
        self.initdb, self.control = program("initdb"), program("pg_ctl")
        self.folder, self.port = Path(tempfile.mkdtemp()), free_port()
        self.user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
        (self.folder / "password").write_text(PASSWORD)
        if self.user:
            shutil.chown(self.folder, self.user)
        login = ("-U", "chalknet", "-A", "scram-sha-256", "--pwfile", "password")
        self._run(self.initdb, "-D", "data", "-E", "UTF8", "--no-sync", *login)
        self.start()

    def _run(self, *command, check=True):
        subprocess.run(command, cwd=self.folder, user=self.user, check=check, capture_output=True)

    def url(self, name):
        return f"postgresql://chalknet:{PASSWORD}@127.0.0.1:{self.port}/{name}"

    def new_database(self):
        name = f"test_{uuid.uuid4().hex}"
        with self.psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self.url(name)

    def advisory_locks(self):
        with self.psycopg.connect(self.url("postgres")) as connection:
            return connection.execute("SELECT 1 FROM pg_locks WHERE locktype = 'advisory'").rowcount

    def start(self):
        options = f"-h 127.0.0.1 -p {self.port} -k {self.folder}"
        self._run(self.control, "-D", "data", "-l", "log", "-o", options, "-w", "start")

    def stop(self):
        self._run(self.control, "-D", "data", "-m", "immediate", "stop", check=False)

    def close(self):
        self.stop()
        shutil.rmtree(self.folder)


class RedisServer:
    def __init__(self, folder, certificate=None):
        """With a certificate, it speaks only TLS."""
        pytest.importorskip("celery")
        self.program, self.folder, self.port = program("redis-server"), folder, free_port()
        self.certificate = certificate
        self.url = f"{'rediss' if certificate else 'redis'}://:{PASSWORD}@127.0.0.1:{self.port}/0"
        self.start()

    def start(self):
        options = ("--bind", "127.0.0.1", "--port", str(self.port), "--requirepass", PASSWORD)
        if tls := self.certificate:
            options += ("--port", "0", "--tls-port", str(self.port), "--tls-auth-clients", "no")
            options += ("--tls-cert-file", tls.file, "--tls-key-file", tls.key)
        command = [self.program, *options, "--save", ""]
        self.process = subprocess.Popen(command, cwd=self.folder, stdout=subprocess.DEVNULL)
        while self.process.poll() is None:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", self.port)) == 0:
                    return
            time.sleep(0.02)
        raise RuntimeError("redis-server stopped")

    def logins(self):
        """Counts the times that others have sent it a password."""
        trust = {"ssl_ca_certs": self.certificate.authority} if self.certificate else {}
        with pytest.importorskip("redis").Redis.from_url(self.url, **trust) as client:
            calls = client.info("commandstats")
        return (
            sum(calls.get(f"cmdstat_{name}", {}).get("calls", 0) for name in ("auth", "hello")) - 1
        )

    def stop(self):
        self.process.kill()
        self.process.wait()

    close = stop

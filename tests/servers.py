"""Real servers on the loopback, for tests and benchmarks."""

import itertools
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

PASSWORD = "hunter2-s3cret"


def memory_folder():
    return "/dev/shm" if Path("/dev/shm").is_dir() and shutil.disk_usage("/dev/shm").free > 4e9 else None


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_for(port, process, seconds=60):
    deadline = time.monotonic() + seconds
    while process.poll() is None and time.monotonic() < deadline:
        try:
            return socket.create_connection(("127.0.0.1", port), timeout=1).close()
        except OSError:
            time.sleep(0.1)
    raise RuntimeError(f"{process.args} did not come up")


def postgres_programs():
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    return found and Path(found).parent


def pgbouncer():
    return shutil.which("pgbouncer", path=f"{os.environ['PATH']}:/usr/sbin")


def chromium():
    return shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")


class Postgres:
    def __init__(self, *, syncs=True):
        self._fsync = "on" if syncs else "off"
        # Each test has a database of some hundred files, and a disk is slow to make and remove them.
        self._root = None if syncs else memory_folder()

    def __enter__(self):
        self._folder, self._port, self._names = Path(tempfile.mkdtemp(dir=self._root)), free_port(), itertools.count()
        self._user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root
        (self._folder / "password").write_text(PASSWORD)
        if self._user:
            shutil.chown(self._folder, self._user)
        self._run(
            "initdb",
            "-D",
            "data",
            "-U",
            "wdma",
            "-A",
            "scram-sha-256",
            "--pwfile=password",
            "-E",
            "UTF8",
            "--no-locale",
            "-N",
        )
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self._folder)

    def start(self):
        options = f"-p {self._port} -c listen_addresses=127.0.0.1 -c unix_socket_directories= -c fsync={self._fsync}"
        self._run("pg_ctl", "-D", "data", "-l", "log", "-o", options, "-w", "start")

    def stop(self):
        self._run("pg_ctl", "-D", "data", "-m", "fast", "-w", "stop")

    def new_database(self, options="", setting=None):
        import psycopg

        base, name = f"postgresql://wdma:{PASSWORD}@127.0.0.1:{self._port}", f"store{next(self._names)}"
        with psycopg.connect(f"{base}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name} {options}")
            if setting:
                connection.execute(f"ALTER DATABASE {name} SET {setting}")
        return f"{base}/{name}"

    @contextmanager
    def frozen(self):
        """Pause every process of the server, which then neither answers nor refuses."""
        master = (self._folder / "data" / "postmaster.pid").read_text().split()[0]
        os.kill(int(master), signal.SIGSTOP)
        processes = Path(f"/proc/{master}/task/{master}/children").read_text().split()
        try:
            for process in processes:
                os.kill(int(process), signal.SIGSTOP)
            yield
        finally:
            for process in (*processes, master):
                os.kill(int(process), signal.SIGCONT)

    @contextmanager
    def pooled(self, url):
        """Yield the URL of a database behind a PgBouncer that pools by transaction, and prepares no statements."""
        port = free_port()
        (self._folder / "users").write_text(f'"wdma" "{PASSWORD}"')
        (self._folder / "pool.ini").write_text(
            f"[databases]\n* = host=127.0.0.1 port={self._port}\n[pgbouncer]\nlisten_addr = 127.0.0.1\n"
            f"listen_port = {port}\nunix_socket_dir =\nauth_type = scram-sha-256\nauth_file = users\n"
            "pool_mode = transaction\ndefault_pool_size = 3\nserver_round_robin = 1\n"
        )
        command = [pgbouncer(), "-q", "pool.ini"]
        with subprocess.Popen(command, cwd=self._folder, user=self._user) as process:
            try:
                wait_for(port, process)
                yield url.replace(f":{self._port}/", f":{port}/")
            finally:
                process.kill()

    def _run(self, program, *arguments):
        command = [postgres_programs() / program, *arguments]
        subprocess.run(command, cwd=self._folder, user=self._user, check=True, capture_output=True)


class Chroma:
    def __init__(self, folder):
        self._folder, self._port = folder, free_port()
        self.url = f"http://127.0.0.1:{self._port}"

    def __enter__(self):
        command = [Path(sys.executable).with_name("chroma"), "run", "--path", self._folder, "--host", "127.0.0.1"]
        self._process = subprocess.Popen(
            [*command, "--port", str(self._port)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        wait_for(self._port, self._process)
        return self

    def __exit__(self, *_):
        self._process.kill()
        self._process.wait()

"""nginx on loopback."""

import contextlib
import subprocess

from harness import accepts, eventually


@contextlib.contextmanager
def nginx(folder, port, servers):
    paths = "".join(f"{kind}_temp_path {folder};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    main = (
        f"daemon off; master_process off; pid {folder}/pid; events {{}} http {{ access_log off; {paths}\n{servers}\n}}"
    )
    (folder / "nginx.conf").write_text(main)
    with subprocess.Popen(["/usr/sbin/nginx", "-e", folder / "nginx.log", "-c", folder / "nginx.conf"]) as process:
        try:
            eventually(lambda: accepts(port) or process.poll())
            assert process.poll() is None, (folder / "nginx.log").read_text()
            yield
        finally:
            process.terminate()

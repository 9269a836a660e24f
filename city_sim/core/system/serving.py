"""What the game's server and the live view share: their optional libraries, and a port."""

import socket
from importlib.util import find_spec

from city_sim.core.errors import InputError

# Each extra: what needs it, and the modules that it installs.
_EXTRAS = {
    "web": ("The browser board", ("fastapi", "uvicorn", "python_multipart", "segno")),
    "view": (
        "The live view",
        ("solara", "solara_assets", "altair", "starlette", "uvicorn", "websockets"),
    ),
}


def require_extra(extra: str) -> None:
    what, modules = _EXTRAS[extra]
    if missing := [name for name in modules if find_spec(name) is None]:
        raise InputError(
            f"{what} needs the {extra} extra, and {missing[0]} is not installed. "
            f'From a checkout of city_sim: pip install ".[{extra}]"'
        )


def listen(host: str, port: int, options: str) -> socket.socket:
    """`options` are those of the command that choose the address, for the error to name."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        reason = str(error.strerror).partition(" (while")[0]
        raise InputError(
            f"Port {port} of {host} cannot be used: {reason}. Give another {options}."
        ) from None
    # Connections inherit this. Without it, a small message waits until the last is acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener

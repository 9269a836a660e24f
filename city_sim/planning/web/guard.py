"""Checks on every request, and headers on every answer."""

from ipaddress import ip_address
from urllib.parse import urlsplit

from fastapi import Request

from city_sim.files.text import MEGABYTE

LARGEST_UPLOAD_BYTES = 2 * MEGABYTE
TOO_LARGE = f"That is over the upload limit of {LARGEST_UPLOAD_BYTES // MEGABYTE} MB."
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",  # a link is its game's only key
    "X-Content-Type-ServeOptions": "nosniff",
}


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.casefold() == "localhost"


def refusal(request: Request, loopback_only: bool) -> tuple[int, str] | None:
    """The status and the reason, if the request must be refused."""
    headers = request.headers
    # Another site can point a name of its own at this computer, and so pass for the same origin.
    if loopback_only and not is_loopback(host_name(request)):
        return 403, "This server answers only to localhost. To share it, start it with --host."
    if _from_another_origin(request):
        return 403, "Requests from other sites are refused."
    if "transfer-encoding" in headers:
        return 411, "A request must state its length."
    if int(headers.get("content-length", 0)) > LARGEST_UPLOAD_BYTES:
        return 413, TOO_LARGE
    return None


def host_name(request: Request) -> str:
    try:
        return urlsplit(f"//{request.headers.get('host', '')}").hostname or ""
    except ValueError:
        return ""


def _from_another_origin(request: Request) -> bool:
    """Browsers send Sec-Fetch-Site only over HTTPS or to localhost, and Origin with any POST."""
    headers = request.headers
    origin = headers.get("origin")
    if origin is not None and origin.partition("://")[2] != headers.get("host"):
        return True
    follows_a_link = request.method == "GET" and headers.get("sec-fetch-dest") == "document"
    return headers.get("sec-fetch-site") in ("cross-site", "same-site") and not follows_a_link

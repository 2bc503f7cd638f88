"""One request to the server, sent again for as long as that is safe."""

import math
import os
import random
import re
import time
import uuid
from collections.abc import AsyncGenerator, Awaitable, Callable, Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from email.utils import parsedate_to_datetime
from typing import Any, TypedDict, TypeVar, Unpack
from urllib.parse import quote

import httpx

from ._io import AsyncIO, BlockingIO
from ._json import encode
from .errors import ApiConnectionError, ApiError, ToolboothError

# Seconds for a request that makes the server read a whole catalog or history, or ask a model.
SLOW = 900

_PASSING_STATUSES = {408, 429, 500, 502, 503, 504}
_NEVER_CONNECTED = (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout)
_FIRST_DELAY = 0.2
_LONGEST_DELAY = 5
# A longer Retry-After is the caller's to deal with.
_LONGEST_RETRY_AFTER = 60
_VISIBLE = bytes(range(ord("!"), ord("~") + 1))
_LONGEST_IDEMPOTENCY_KEY = 1024
_FITS_A_HEADER = re.compile(r"[\t -~\x80-\xff]+")
_MAY_BE_A_KEY = re.compile(r"[\w.-]{32,}")
_NO_KEY = "This client has no key. Give it one as `key`, or set TOOLBOOTH_KEY."

T = TypeVar("T")
Key = str | Callable[[], str | Awaitable[str]]


class Request(TypedDict, total=False):
    query: Mapping[str, Any]
    # An idempotency-key of None gets a random one. Any other header that is None is left out.
    headers: Mapping[str, Any]
    body: Any
    # Whether it may arrive twice. By default, all but a POST without a key and a conditional write.
    repeatable: bool
    # Whether to go on for `patience` seconds while the server is away, or until the monotonic deadline.
    patient: bool
    deadline: float
    # Seconds that the server may need beyond the usual time-out.
    takes: float


def path(template: str, *values: str | int) -> str:
    """A path whose values are each one segment, whatever they hold."""
    for value in values:
        if not isinstance(value, str | int) or value in ("", ".", ".."):
            raise ValueError(f"{value!r:.80} cannot be a name or an id.")
    return template.format(*(quote(str(value), safe="") for value in values))


def published(name: str) -> list[str]:
    if name.count("/") != 1:
        raise ValueError(f"Write the name as namespace/name, unlike {name!r}.")
    return name.split("/")


def is_passing(error: ToolboothError) -> bool:
    return not isinstance(error, ApiError) or error.status in _PASSING_STATUSES


async def unless_missing(read: Awaitable[T]) -> T | None:
    try:
        return await read
    except ApiError as error:
        if error.code == "not_found":
            return None
        raise


class Transport:
    def __init__(
        self,
        io: BlockingIO | AsyncIO,
        *,
        url: str | None = None,
        key: Key | None = None,
        headers: Mapping[str, str] | None = None,
        retries: int = 3,
        patience: float = 600,
        timeout: float = 60,
    ) -> None:
        self.io = io
        self.url = (url or os.environ.get("TOOLBOOTH_URL") or "http://127.0.0.1:8080").strip().rstrip("/")
        if not re.match(r"https?://[^/]", self.url, re.IGNORECASE):
            given = "what was given, which may be a key" if _MAY_BE_A_KEY.fullmatch(self.url) else self.url
            raise ValueError(f"Toolbooth's URL must begin with http:// or https://, unlike {given}.")
        for name, number in {"retries": retries, "patience": patience, "timeout": timeout}.items():
            if not isinstance(number, int | float) or not number >= 0:
                raise ValueError(f"{name} must be a number that is not negative, unlike {number!r}.")
        self._key = os.environ.get("TOOLBOOTH_KEY", "") if key is None else key
        self._headers = headers or {}
        self._retries = retries
        self._patience = patience
        self._timeout = timeout

    async def send(self, method: str, target: str, **request: Unpack[Request]) -> Any:
        response = await self._exchange(method, target, request)
        if response.status_code == 204:
            return None
        try:
            return response.json()
        except ValueError:
            raise self._refusal(response) from None

    async def text(self, method: str, target: str, **request: Unpack[Request]) -> str:
        return (await self._exchange(method, target, request)).text

    async def lines(
        self, method: str, target: str, **request: Unpack[Request]
    ) -> AsyncGenerator[bytes, None]:
        """The lines of a streamed answer. httpx's own would also break at a U+2028 within a JSON string."""
        response = await self._exchange(method, target, request, stream=True)
        rest = b""
        try:
            with self._over_network():
                async for chunk in self.io.chunks(response):
                    *lines, rest = (rest + chunk).split(b"\n")
                    for line in lines:
                        yield line.removesuffix(b"\r")
            if rest:
                yield rest
        finally:
            await self.io.release(response)

    async def _exchange(
        self, method: str, target: str, request: Request, *, stream: bool = False
    ) -> httpx.Response:
        headers = _header_texts(request.get("headers", {}))
        is_keyed = "idempotency-key" in headers
        repeatable = request.get("repeatable", is_keyed if method == "POST" else "if-match" not in headers)
        arrived = False
        patience_ends = request.get("deadline", math.inf)
        failures = 0
        while True:
            try:
                return await self._attempt(method, target, {**request, "headers": headers}, stream)
            except (ApiError, ApiConnectionError) as error:
                refusal = error if isinstance(error, ApiError) else None
                if method == "DELETE" and arrived and refusal and refusal.code == "not_found":
                    return httpx.Response(204)  # The attempt whose answer was lost has deleted it.
                arrived |= error.status != 429 if isinstance(error, ApiError) else error.may_have_arrived
                if not is_passing(error) or (arrived and not repeatable):
                    raise
                retry_after = (refusal and refusal.retry_after) or 0
                backoff = min(_LONGEST_DELAY, _FIRST_DELAY * 2 ** min(failures, 10)) * random.uniform(0.5, 1)
                delay = max(retry_after, backoff)
                patience_ends = min(patience_ends, time.monotonic() + self._patience)
                # A request that makes a call is worth waiting for only once it may have arrived.
                is_patient = request.get("patient", is_keyed and arrived and _wait_of(request) > 0)
                has_patience = is_patient and time.monotonic() + delay <= patience_ends
                if not has_patience and (failures >= self._retries or retry_after > _LONGEST_RETRY_AFTER):
                    raise
            await self.io.sleep(delay)
            failures += 1

    async def _attempt(self, method: str, target: str, request: Request, stream: bool) -> httpx.Response:
        body = request.get("body")
        query = request.get("query", {})
        outgoing = self.io.client.build_request(
            method,
            self.url + target,
            params={name: _query_text(value) for name, value in query.items() if value is not None},
            headers={
                **await self._authorization(),
                **({} if body is None else {"content-type": "application/json"}),
                **self._headers,
                **request["headers"],
            },
            content=None if body is None else encode(body),
            timeout=httpx.Timeout(
                self._timeout, read=self._timeout + request.get("takes", 0) + _wait_of(request)
            ),
        )
        with self._over_network():
            response = await self.io.send(outgoing)
            if stream and response.is_success:
                return response
            try:
                await self.io.read(response)
            finally:
                await self.io.release(response)
        if not response.is_success:
            raise self._refusal(response)
        return response

    async def _authorization(self) -> dict[str, str]:
        key = (await self.io.settle(self._key()) if callable(self._key) else self._key).strip()
        # The error of httpx would quote it.
        if re.search(r"[^!-~]", key):
            raise ValueError("The key holds characters that no key has. Copy it again.")
        return {"authorization": f"Bearer {key}"} if key else {}

    @contextmanager
    def _over_network(self) -> Iterator[None]:
        try:
            yield
        except httpx.RequestError as error:
            message = f"No answer from {self.url}: {_reason_of(error)}."
            raise ApiConnectionError(message, not isinstance(error, _NEVER_CONNECTED)) from error

    def _refusal(self, response: httpx.Response) -> ApiError:
        try:
            problem = response.json()
        except ValueError:
            problem = None
        if not (isinstance(problem, dict) and "code" in problem and "detail" in problem):
            problem = {"detail": f"{self.url} answered {response.status_code}, and not as Toolbooth would."}
        elif response.status_code == 401 and "authorization" not in response.request.headers:
            # The server can only speak of a header, which the program never wrote.
            problem = {**problem, "detail": _NO_KEY}
        return ApiError(response.status_code, problem, _seconds_in(response.headers.get("retry-after", "")))


def _reason_of(error: BaseException) -> str:
    """Under asyncio, httpx says only that all attempts failed. Why they did is further down."""
    cause: BaseException | None = error
    while cause:
        if isinstance(cause, ConnectionError) and cause.errno:
            return os.strerror(cause.errno)
        cause = (
            cause.exceptions[0] if isinstance(cause, ExceptionGroup) else cause.__cause__ or cause.__context__
        )
    return str(error).rstrip(".") or type(error).__name__


def _wait_of(request: Request) -> float:
    return float(request.get("query", {}).get("wait") or 0)


def _header_texts(headers: Mapping[str, Any]) -> dict[str, str | bytes]:
    given = {name: str(value) for name, value in headers.items() if value is not None}
    texts: dict[str, str | bytes] = {**given}
    if "idempotency-key" in headers:
        texts["idempotency-key"] = _as_header(given.get("idempotency-key") or uuid.uuid4().hex)
    if isinstance(headers.get("if-match"), int):
        texts["if-match"] = f'"{headers["if-match"]}"'
    return texts


def _as_header(key: str) -> str | bytes:
    """A key may be any text. Spelled in another way, it would no longer find the call that it has made."""
    encoded = quote(key, safe=_VISIBLE)
    trimmed = key.strip("\t\n\r ")
    # The server would refuse this spelling, so it has made no call, and TypeScript's can be taken.
    if len(encoded) > _LONGEST_IDEMPOTENCY_KEY and _FITS_A_HEADER.fullmatch(trimmed):
        return trimmed.encode("latin-1")
    return encoded


def _query_text(value: Any) -> str:
    match value:
        case bool():
            return str(value).lower()
        case datetime():
            return value.astimezone().isoformat()
        case list() | tuple() | set():
            return ",".join(value)
    return str(value)


def _seconds_in(retry_after: str) -> float | None:
    """The header holds seconds or a date."""
    if re.fullmatch(r"\d+(\.\d+)?", retry_after):
        return float(retry_after)
    try:
        return max(0, parsedate_to_datetime(retry_after).timestamp() - time.time())
    except ValueError:
        return None

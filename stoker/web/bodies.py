"""A request's body, refused as soon as it is known to be too large."""

import asyncio
from collections.abc import AsyncGenerator

from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request

from engine.base.formatting import size
from engine.base.language import _

_PATIENCE_SECONDS = 20


async def body_of(request: Request, most: int) -> bytes:
    return b"".join([chunk async for chunk in limited(request, most)])


async def limited(request: Request, most: int) -> AsyncGenerator[bytes, None]:
    too_large = HTTPException(413, _("The request is larger than {}.").format(size(most)))
    if int(request.headers.get("content-length", 0)) > most:
        raise too_large
    received, chunks = 0, request.stream()
    try:
        # A sender that stalls would otherwise keep the server from ever shutting down.
        while chunk := await asyncio.wait_for(anext(chunks), _PATIENCE_SECONDS):
            received += len(chunk)
            if received > most:
                raise too_large
            yield chunk
    except (ClientDisconnect, TimeoutError) as error:
        raise HTTPException(408) from error

"""Every address that is not a Streamlit page, and how its errors are answered."""

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.routing import Route

from engine.base.errors import InputError
from stoker.access.people import NotAllowedError
from stoker.web import api, forms
from stoker.web.lifespan import workspace
from store.database import GoneError, StorageError

BACKUPS = "/backups"
_STATUSES: dict[type, int] = {NotAllowedError: 403, GoneError: 404, StorageError: 507}


def _backup(request: Request) -> Response:
    """Sent from the disk: a Streamlit download would first copy it into memory."""
    path = workspace().backups.hand_out(request.state.person, request.path_params["name"])
    return FileResponse(path, filename=path.name, headers={"Cache-Control": "no-store"})


def _answer_error(_request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return JSONResponse({"error": error.detail}, error.status_code, error.headers)
    return JSONResponse({"error": str(error)}, _STATUSES.get(type(error), 422))


ROUTES = [*api.ROUTES, *forms.ROUTES, Route(BACKUPS + "/{name}", _backup)]
ERROR_HANDLERS = dict.fromkeys((HTTPException, InputError), _answer_error)

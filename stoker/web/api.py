"""The HTTP routes, for a historian job that puts predictions on a control-room screen."""

import json
from typing import Any

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException
from starlette.formparsers import MultiPartException, MultiPartParser
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Mount, Route, Router

from engine.base.language import _
from engine.data.table import ReadOptions, Source
from engine.model.doubts import model_doubts
from engine.reading import read_records
from engine.reading.limits import MAX_BYTES
from stoker.access.people import Person
from stoker.sensors.doubts import sensor_doubts
from stoker.sensors.health import health_of, worst
from stoker.sensors.lost_shifts import known_lost
from stoker.sensors.shifts import answer, keep, memory_of, read_for
from stoker.sensors.versions import find_sensor, model_of, sound_and_damaged
from stoker.web.bodies import body_of, limited
from stoker.web.lifespan import workspace
from store.sensors import SensorRecord

HEALTH = "/api/health"
_JSON = "application/json"
_MOST_JSON_BYTES = 5 * 2**20


async def health(_request: Request) -> Response:
    return JSONResponse({"status": "ok"})


def sensors(_request: Request) -> Response:
    sound, damaged = sound_and_damaged(workspace())
    names = [sensor.name for sensor in damaged]
    return JSONResponse({"sensors": [_describe(sensor) for sensor in sound], "damaged": names})


async def predict(request: Request) -> Response:
    name = request.path_params["name"]
    if not (sensor := await run_in_threadpool(find_sensor, workspace(), name)):
        raise HTTPException(
            404, _("There is no sensor “{name}”. See /api/sensors.").format(name=name)
        )
    store = request.query_params.get("store", "false").lower()
    if store not in ("true", "false"):
        raise HTTPException(400, _("“store” must be true or false."))
    kind = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    sources, keeper = (
        await _sources(request, kind),
        request.state.person if store == "true" else None,
    )
    return await run_in_threadpool(_predict, sensor, sources, kind == _JSON, keeper)


_ROUTES = [
    Route("/health", health),
    Route("/sensors", sensors),
    Route("/sensors/{name:path}/predict", predict, methods=["POST"]),
]
# With a router of its own, a wrong address or method does not fall through to the dashboard.
ROUTES = [Mount("/api", Router(_ROUTES, redirect_slashes=False))]


def _describe(sensor: SensorRecord) -> dict[str, object]:
    model, state = model_of(workspace(), sensor), worst(health_of(workspace(), sensor))
    cleaner, doubts = model.cleaner, (*sensor_doubts(workspace(), sensor), *model_doubts(model))
    return {
        "name": sensor.name,
        "version": len(sensor.versions),
        "health": state and state.state,
        "damaged_shifts": [shift.name for shift in known_lost(workspace(), sensor)],
        "doubts": [doubt.reason for doubt in doubts],
        "interval_seconds": cleaner.step,
        "inputs": [dict(tag) for tag in cleaner.needed],
        "targets": [
            {"name": tag.name, "unit": tag.unit, "low": alarm.low, "high": alarm.high}
            for tag in cleaner.targets
            for alarm in [sensor.setup.alarm(tag.name)]
        ],
    }


def _predict(
    sensor: SensorRecord, sources: list[Source], is_json: bool, keeper: Person | None
) -> Response:
    if is_json:
        table = read_records(_records(sources[0].content), memory_of(workspace(), [sensor]))
    else:
        table = read_for(workspace(), [sensor], sources, ReadOptions())
    result, checkpoint = answer(workspace(), sensor, table)
    if keeper:
        result = keep(workspace(), keeper, sensor, sources, result, checkpoint)
    rows = result.prediction.frame().to_json(
        orient="records", date_format="iso", double_precision=15
    )
    head = json.dumps({"sensor": sensor.name, "version": len(sensor.versions)})
    return Response(f'{head[:-1]}, "rows": {rows}}}', media_type=_JSON)


async def _sources(request: Request, kind: str) -> list[Source]:
    if kind == "multipart/form-data":
        try:
            form = await MultiPartParser(request.headers, limited(request, MAX_BYTES)).parse()
        except MultiPartException as error:
            raise HTTPException(400, error.message) from error
        files = [file for _name, file in form.multi_items() if isinstance(file, UploadFile)]
        sources = [Source(file.filename or "upload", await file.read()) for file in files]
        await form.close()
        if not sources:
            raise HTTPException(400, _("The form holds no file."))
        return sources
    most = _MOST_JSON_BYTES if kind == _JSON else MAX_BYTES
    return [Source("request", await body_of(request, most))]


def _records(body: bytes) -> list[dict[str, Any]]:
    try:
        document = json.loads(body)
    except (ValueError, RecursionError) as error:
        raise HTTPException(400, _("The body is not JSON: {}.").format(error)) from error
    rows = document.get("rows") if isinstance(document, dict) else document
    flat = isinstance(rows, list) and all(
        isinstance(row, dict) and not any(isinstance(value, list | dict) for value in row.values())
        for row in rows
    )
    if not rows or not flat:
        example = '{"rows": [{"Time": "2025-01-31 08:00", "Load": 480}]}'
        raise HTTPException(400, _("Send one object for each row, as in {}.").format(example))
    return rows

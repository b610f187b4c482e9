from functools import partial

import streamlit as st

from engine.analysis.figures import Answer
from engine.base.language import _
from engine.model.prediction import predict
from pages.predict.operating_point import show_operating_point
from pages.predict.refusals import as_mapped, show_refusals
from pages.shared.answers import show_answers
from pages.shared.downloads import offer_shift
from pages.shared.forms import remembered
from pages.shared.links import dead_end, linked_choice, next_step
from pages.shared.sensor_choice import sound_sensors
from pages.shared.text import PageEnd, plain
from pages.shared.uploads import show_reading, upload_table
from pages.shared.visit import visitor
from stoker.sample import fits_sample
from stoker.sensors.shifts import read_for, run_all, stored_upload, upload_mark
from stoker.sensors.versions import all_sensors, model_of
from stoker.studies.leaderboard import models_on_offer
from stoker.web.lifespan import workspace

_MOST_NAMED = 30

st.title(_("Predict a shift"))
# A link to a run tries that model, and stores nothing. So does the page until there is a sensor.
sensors = [] if "run" in st.query_params else list(map(as_mapped, sound_sensors()))
if sensors:
    models = {sensor.name: model_of(workspace(), sensor) for sensor in sensors}
    read, about = partial(read_for, workspace(), sensors), repr(sensors)
else:
    if not (offered := models_on_offer(workspace(), st.query_params.get("run"))):
        message = _("There is no model yet. An engineer needs to train one first.")
        dead_end(message, _("Go to the start"), "home")
    with st.container(horizontal=True, vertical_alignment="center"):
        st.info(_("This model is only on trial, so the shift is not stored."))
        if all_sensors(workspace()):
            next_step(_("Use the sensors in service"), "predict", "secondary")
    run_id = linked_choice("run", _("Model"), offered)
    model = workspace().library.model(run_id)
    models = {", ".join(tag.name for tag in model.cleaner.targets): model}
    read, about = partial(workspace().read_shift, model.reading), str(run_id)

if not (upload := upload_table(_("The shift's file"), "shift", read, about)):
    # The address outlasts a reload and a restart of the server, which the upload does not.
    if mark := st.query_params.get("upload"):
        answers, files = stored_upload(workspace(), sensors, mark)
        if answers:
            st.info(_("This shift was uploaded earlier. Its stored result is shown."))
            show_answers(answers, files)
            raise PageEnd
    for name, model in models.items():
        names = [tag.name for tag in model.cleaner.needed]
        tags = ", ".join(names[:_MOST_NAMED] + [f"… ({len(names)})"] * (len(names) > _MOST_NAMED))
        st.caption(plain(_("“{name}” needs these tags: {tags}.").format(name=name, tags=tags)))
    if any(map(fits_sample, models.values())):
        offer_shift()
    show_operating_point(models)
    raise PageEnd

sources, table = upload.sources, upload.table
with st.spinner(_("Predicting")):
    answers, refusals = remembered(
        "answers",
        (upload.key, about),
        lambda: (
            run_all(workspace(), visitor(), sensors, sources, table)
            if sensors
            else ([Answer(name, predict(model, table)) for name, model in models.items()], [])
        ),
    )
if sensors:
    st.query_params["upload"] = remembered("mark", upload.key, partial(upload_mark, sources, table))
show_answers(answers, [source.name for source in sources])
show_refusals(refusals, table, unanswered=not answers)
with st.expander(_("How the file was read")):
    show_reading(table)
if sensors and answers:
    first = next(sensor for sensor in sensors if sensor.name == answers[0].name)
    next_step(_("Next: try a what-if"), "what_if", "secondary", sensor=first.id)

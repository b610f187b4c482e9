from functools import partial

import numpy as np
import streamlit as st

from engine.language import _
from engine.prediction import predict
from pages.shared.charts.shift import shift_chart
from pages.shared.charts.style import show
from pages.shared.forms import remembered
from pages.shared.links import dead_end, linked_choice
from pages.shared.samples import offer_shift
from pages.shared.text import file_name, plain, show_table
from pages.shared.uploads import show_reading, upload_table
from stoker.leaderboard import models_on_offer
from stoker.sample import HISTORY_NAME
from stoker.server import workspace
from stoker.summaries import (
    accuracy_statement,
    level_statement,
    reason_counts,
    rivals_table,
    trust_statement,
)
from stoker.workbooks.result import result_csv, result_workbook

st.title(_("Predict a shift"))
offered = models_on_offer(workspace().database, st.query_params.get("run"))
if not offered:
    dead_end(
        _("There is no model yet. An engineer needs to train one first."),
        _("Go to the start"),
        "home",
    )
run_id = linked_choice("run", _("Model"), offered)
model = workspace().library.model(run_id)

upload = upload_table(
    _("The shift's file"), "shift", partial(workspace().read_shift, model), run_id
)
if not upload:
    names = ", ".join(
        dict.fromkeys(tag.name for tag in model.cleaner.inputs + model.cleaner.conditions)
    )
    st.caption(plain(_("It needs these tags, in any order: {tags}.").format(tags=names)))
    if HISTORY_NAME in model.provenance.files:
        offer_shift()
    st.stop()

shift = upload.table
prediction = remembered("prediction", (upload.key, run_id), lambda: predict(model, shift))
files = [source.name for source in upload.sources]
reliable, statement = trust_statement(prediction)
with st.container(horizontal=True, vertical_alignment="center"):
    if reliable:
        st.success(plain(statement), icon=":material/verified:")
    else:
        st.warning(plain(statement), icon=":material/warning:")
    st.download_button(
        _("Download workbook"),
        partial(result_workbook, prediction, files),
        file_name(files[0], "_result.xlsx"),
        type="primary",
        icon=":material/download:",
        on_click="ignore",
    )
    st.download_button(
        _("CSV"),
        partial(result_csv, prediction),
        file_name(files[0], "_result.csv"),
        on_click="ignore",
    )

for estimate in prediction.estimates:
    if not np.isnan(estimate.predicted).all():
        st.subheader(plain(estimate.tag.name), anchor=False)
        st.write(plain(f"{level_statement(estimate)} {accuracy_statement(estimate)}"))
        show(shift_chart(prediction.course(estimate), estimate.tag.label))
        if len(rivals := rivals_table(estimate)):
            with st.expander(_("How it compares with holding the last measurement")):
                show_table(rivals)
if len(reasons := reason_counts(prediction)):
    st.subheader(_("Rows to be careful with"))
    show_table(reasons)
with st.expander(_("How the file was read")):
    show_reading(shift)

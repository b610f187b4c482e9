"""One operating point, typed in, for a model that needs no earlier rows."""

from collections.abc import Mapping

import pandas as pd
import streamlit as st

from engine.base.formatting import quantity
from engine.base.language import _
from engine.data.table import Table
from engine.model.model import Model
from engine.model.prediction import predict
from engine.model.trust import Status
from pages.shared.text import plain


def show_operating_point(models: Mapping[str, Model]) -> None:
    static = [name for name, model in models.items() if not model.calibrated.estimator.remembers]
    if not static:
        return
    section = st.expander(
        _("Or type in one operating point"), icon=":material/keyboard:", on_change="rerun"
    )
    if not section.open:
        return
    with section:
        name = st.selectbox(_("Sensor"), static) if len(static) > 1 else static[0]
        model, result = models[name], st.container(horizontal=True)
        values: dict[str, object] = {}
        with st.grid(4, min_column_width=170, vertical_alignment="bottom"):
            for tag in model.cleaner.needed:
                label, key = plain(tag.label), f"point-{name}-{tag.name}"
                if tag.states:
                    values[tag.name] = st.selectbox(label, tag.states, key=key)
                else:
                    typical = model.typical(tag)
                    values[tag.name] = st.number_input(label, value=typical, format="%g", key=key)
        prediction = predict(model, Table(pd.DataFrame([values]).infer_objects()))
        with result:
            for one in prediction.estimates if not prediction.count(Status.NO_PREDICTION) else ():
                low, value, high = (
                    quantity(each[0], digits=4) for each in (one.low, one.predicted, one.high)
                )
                st.metric(plain(one.tag.label), value, border=True, width="content")
                st.caption(_("90% interval: {low} to {high}").format(low=low, high=high))
        if prediction.reason[0]:
            st.warning(plain(prediction.reason[0]))

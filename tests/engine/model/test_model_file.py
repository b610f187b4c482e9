import contextlib
import io
import json
import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from plants import plant, train

from benchmarks.limits import model_claiming, zipped
from engine.base.errors import InputError
from engine.data.table import Source
from engine.model.model_file import FORMAT, dump_model, load_model


@pytest.fixture(scope="module")
def content():
    return dump_model(train(plant(), method="elm").model)


def entries(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def with_entry(content, name, data):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for entry in (entries(content) | {name: data}).items():
            archive.writestr(*entry)
    return Source("m.stoker", packed.getvalue())


def test_a_file_is_versioned_json_and_arrays_and_reads_back_whole(content):
    assert json.loads(entries(content)["model.json"])["format"] == FORMAT
    assert {name.rpartition(".")[2] for name in entries(content)} == {"json", "npy"}
    assert dump_model(load_model(Source("m.stoker", content))) == content


def test_a_newer_format_is_refused(content):
    with pytest.raises(InputError, match="newer Stoker"):
        load_model(with_entry(content, "model.json", json.dumps({"format": FORMAT + 1})))


@pytest.mark.parametrize("array", [np.zeros((7, 7)), np.array([{}], dtype=object)])
def test_a_misshapen_or_pickled_array_is_refused(content, array):
    data = io.BytesIO()
    np.save(data, array)
    for name in set(entries(content)) - {"model.json"}:
        with pytest.raises(InputError, match="damaged"):
            load_model(with_entry(content, name, data.getvalue()))


@given(st.floats(0, 1, exclude_max=True), st.integers(1, 255))
def test_a_flipped_byte_is_refused_or_harmless(content, where, flip):
    damaged = bytearray(content)
    damaged[int(where * len(content))] ^= flip
    with contextlib.suppress(InputError):
        assert dump_model(load_model(Source("m.stoker", bytes(damaged)))) == content


@pytest.mark.parametrize("shape", [(10**6, 10**6), (2**70,), (-1,)])
def test_an_array_that_claims_a_huge_size_is_refused(shape):
    with pytest.raises(InputError, match="damaged"):
        load_model(Source("m.stoker", model_claiming(shape)))


def test_a_huge_description_is_refused_unread(monkeypatch):
    monkeypatch.delattr(json, "loads")
    with pytest.raises(InputError, match="damaged") as refusal:
        load_model(Source("m.stoker", zipped({"model.json": " " * 21_000_000})))
    assert "too large" in str(refusal.value.__cause__)

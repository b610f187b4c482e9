from contextlib import closing

import pytest

from stoker.workspace import Workspace


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    with closing(Workspace(tmp_path_factory.mktemp("data"), workers=2)) as workspace:
        yield workspace

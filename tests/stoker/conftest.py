import pytest
from workspaces import opened


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    with opened(tmp_path_factory.mktemp("data")) as workspace:
        yield workspace

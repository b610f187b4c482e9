import pytest
from plants import slow_plant, some_rows
from workspaces import ENGINEER, put_in_service

from stoker.sensors.versions import all_sensors, retire


@pytest.fixture
def sensor(workspace, request):
    """The only one in service. It has learned the first 2,000 rows of the slow plant."""
    for other in all_sensors(workspace):
        retire(workspace, ENGINEER, other)
    history = some_rows(slow_plant(6000), slice(2000))
    return put_in_service(workspace, request.node.name[-60:], history, dynamics=True)

import pytest
from plants import slow_plant, some_rows
from workspaces import ENGINEER, trained

from stoker.sensors.versions import all_sensors, find_sensor, promote_run, retire


@pytest.fixture
def alone(workspace, request):
    """Makes a run the only sensor in service, under a name of the test's own."""

    def serve(run_id):
        for other in all_sensors(workspace):
            retire(workspace, ENGINEER, other)
        promote_run(workspace, run_id, ENGINEER, name := request.node.name[-60:], "First model")
        return find_sensor(workspace, name)

    return serve


@pytest.fixture(scope="module")
def slow_run(workspace):
    return trained(workspace, some_rows(slow_plant(6000), slice(2000)), dynamics=True)


@pytest.fixture
def sensor(alone, slow_run):
    """It has learned the first 2,000 rows of the slow plant."""
    return alone(slow_run)

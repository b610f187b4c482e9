"""What a sensor's health has to say of each row that it predicts."""

from collections.abc import Hashable
from weakref import WeakKeyDictionary

from engine.analysis.health import Health, HealthState
from engine.base.language import _, language
from engine.model.doubts import Doubt, Proof
from engine.model.model import Model
from stoker.sensors.health import health_of, lacks_recent_shift
from stoker.server.workspace import Workspace
from store.sensors import SensorRecord
from store.states import revision_of

_FAR_OFF = 2
"""In usual errors."""
# Health reads many shifts, which is too slow for a request of one row. So each sensor's doubts are
# kept, with all that they depend on.
_known: WeakKeyDictionary[Workspace, dict[Hashable, tuple[Hashable, list[Doubt]]]]
_known = WeakKeyDictionary()


def sensor_doubts(workspace: Workspace, sensor: SensorRecord) -> list[Doubt]:
    known, key = _known.setdefault(workspace, {}), (sensor.id, language.get())
    database = workspace.database
    revision = (
        sensor.version.id,
        revision_of(database, sensor.id),
        frozenset(database.files.damaged),
    )
    seen, doubts = known.get(key, (None, []))
    if seen != revision:
        model = workspace.library.version(sensor.version.id)
        doubts = [
            doubt
            for target, health in enumerate(health_of(workspace, sensor))
            if (doubt := _doubt(model, target, health))
        ]
        if lacks_recent_shift(workspace, sensor):
            doubts += damage_doubts(model)
        known[key] = revision, doubts
    return doubts


def damage_doubts(model: Model) -> list[Doubt]:
    """A shift that cannot be read may have held the lab values that showed a bias."""
    reason = _("a stored shift is damaged, so its rows and measurements are not known")
    return [Doubt(target, reason, Proof.INSIDE) for target in range(len(model.cleaner.targets))]


def _doubt(model: Model, target: int, health: Health) -> Doubt | None:
    """Health judges the model alone, so lab values may make up for a bias, but not for worse."""
    tag = model.cleaner.targets[target].name
    if health.state == HealthState.RETRAIN:
        return Doubt(target, _("the sensor needs retraining for “{tag}”").format(tag=tag), None)
    if health.state == HealthState.BIASED:
        reason = _("the sensor is biased in “{tag}”")
    # By its bias, not its RMSE, which a few rows of warming up would be enough to double.
    elif health.doubtful and abs(health.recent_bias) > _FAR_OFF * model.usual_error(target):
        reason = _("the sensor has lately been far off in “{tag}”")
    else:
        return None
    return Doubt(target, reason.format(tag=tag), Proof.INSIDE)

"""Methods by name. Besides the named ones, `<search>-<network>` pairs any search and network."""

from collections.abc import Mapping
from dataclasses import dataclass

from pydantic.fields import FieldInfo

from engine.base.errors import InputError
from engine.base.language import N_, _
from engine.networks.wavelet import USUAL_LIMIT
from engine.optimisers.searches import SEARCHES
from engine.training.auto.method import Auto
from engine.training.methods import Method
from engine.training.methods.baselines import Linear, Mean, Persistence
from engine.training.methods.boosting import Boosting
from engine.training.methods.gene_sized import GeneSized
from engine.training.methods.integer_sized import IntegerSized
from engine.training.methods.refined import RefinedNetwork
from engine.training.methods.searching import Searching
from engine.training.methods.settings import flat_settings, with_settings
from engine.training.methods.solved import SolvedNetwork, Tuning


@dataclass(frozen=True)
class Entry:
    title: str
    summary: str
    method: Method


NETWORKS: dict[str, Method] = {
    "bp": RefinedNetwork(network="bp"),
    "wnn": RefinedNetwork(network="wnn", hidden=15),
    "fln": SolvedNetwork(network="fln"),
    "elm": SolvedNetwork(network="elm"),
}
PUBLISHED = ("degwo-bp", "wnn", "igwo-bp", "ilso-fln", "gdga-bp")

# The same for every pairing, in place of the defaults from each search's own paper.
_EFFORT = {"population": 40, "iterations": 100}
_WAVELET_BOX = {"weight_limit": USUAL_LIMIT, "bias_limit": USUAL_LIMIT}
_WAVELET_SWARM = {"population": 100, "iterations": 3000}


def _pair(search: str, network: str, summary: str = "", /, **settings: object) -> Entry:
    method, chosen = NETWORKS[network], SEARCHES[search]
    if isinstance(method, SolvedNetwork):
        method = method.model_copy(update={"tuning": Tuning(search=chosen)})
    else:
        method = method.model_copy(update={"searching": Searching(search=chosen)})
    method = with_settings(method, _EFFORT | (_WAVELET_BOX if network == "wnn" else {}) | settings)
    return Entry(f"{search}-{network}".upper(), summary or chosen.summary, method)


def _wavelet_swarm(search: str, summary: str) -> Entry:
    return _pair(search, "wnn", summary, epochs=0, **_WAVELET_SWARM)


METHODS: dict[str, Entry] = {
    "auto": Entry(
        N_("Auto"),
        N_("Finds the plant's delays, races several kinds of model and blends the best."),
        Auto(),
    ),
    "persistence": Entry(
        N_("Persistence"), N_("Forecasts that nothing will change."), Persistence()
    ),
    "boosting": Entry(
        N_("Boosting"), N_("Many small decision trees, good at steps and switches."), Boosting()
    ),
    "mean": Entry(N_("Mean"), N_("Always gives the average: the score to beat."), Mean()),
    "linear": Entry(
        N_("Linear"), N_("A straight-line fit that copes with many similar inputs."), Linear()
    ),
    "bp": Entry(
        "BP", N_("A standard neural network, trained from a random start."), NETWORKS["bp"]
    ),
    "de-bp": _pair("de", "bp", N_("A neural network started by differential evolution.")),
    "gwo-bp": _pair("gwo", "bp", N_("A neural network started by a grey wolf search.")),
    "degwo-bp": _pair(
        "degwo",
        "bp",
        N_("A neural network started by two searches working together."),
        epochs=2000,
    ),
    "igwo-bp": Entry(
        "IGWO-BP",
        N_("A neural network whose size is chosen by training and comparing several."),
        IntegerSized(),
    ),
    "ga-bp": _pair("ga", "bp", N_("A neural network started by a genetic search.")),
    "gdga-bp": Entry(
        "GDGA-BP",
        N_("A compact neural network whose size and start are found by a genetic search."),
        GeneSized(),
    ),
    "wnn": Entry(
        "WNN",
        N_("A wavelet network, good at local bends, trained by gradient descent and a swarm."),
        _pair("gdm-ipso", "wnn", refiner="gdm", epochs=3000, **_WAVELET_SWARM).method,
    ),
    "gdm-wnn": Entry(
        "GDM-WNN",
        N_("A wavelet network trained by gradient descent alone."),
        with_settings(NETWORKS["wnn"], {"refiner": "gdm", "epochs": 3000}),
    ),
    "pso-wnn": _wavelet_swarm("pso", N_("A wavelet network trained by a particle swarm alone.")),
    "ipso-wnn": _wavelet_swarm("ipso", N_("A wavelet network trained by an immune swarm alone.")),
    "gdm-ipso-wnn": _pair(
        "gdm-ipso",
        "wnn",
        N_("A wavelet network trained by gradient descent, then an immune swarm."),
        epochs=0,
        hand_over=False,
        **_WAVELET_SWARM,
    ),
    "fln": Entry(
        "FLN",
        N_("A fast learning network: a straight line plus random bends, fitted in one step."),
        NETWORKS["fln"],
    ),
    "lso-fln": _pair("lso", "fln", N_("A fast learning network tuned by a lion swarm.")),
    "ilso-fln": _pair(
        "ilso", "fln", N_("A straight line plus bends placed by an improved lion swarm.")
    ),
    "awoa-fln": _pair("awoa", "fln", N_("A fast learning network tuned by a whale search.")),
    "akh-fln": _pair("akh", "fln", N_("A fast learning network tuned by a krill herd.")),
    "qbsa-fln": _pair("qbsa", "fln", N_("A fast learning network tuned by a bird swarm.")),
    "elm": Entry(
        "ELM", N_("An extreme learning machine: random bends, fitted in one step."), NETWORKS["elm"]
    ),
    "pso-elm": _pair("pso", "elm", N_("An extreme learning machine tuned by a particle swarm.")),
    "asos-elm": _pair(
        "asos", "elm", N_("An extreme learning machine tuned by a symbiotic search.")
    ),
}


def lookup(name: str) -> Entry:
    key = name.strip().lower()
    if key in METHODS:
        return METHODS[key]
    search, _dash, network = key.rpartition("-")
    if search in SEARCHES and network in NETWORKS:
        return _pair(search, network)
    raise InputError(
        _(
            "There is no method called “{name}”. Choose one of: {methods}. Or join a search "
            "({searches}) and a network ({networks}) with a hyphen, as in “pso-bp”."
        ).format(
            name=name,
            methods=", ".join(METHODS),
            searches=", ".join(SEARCHES),
            networks=", ".join(NETWORKS),
        )
    )


def settings_of(name: str) -> dict[str, FieldInfo]:
    return flat_settings(lookup(name).method)


def configure(name: str, settings: Mapping[str, object]) -> Method:
    method = lookup(name).method
    known = flat_settings(method)
    for setting in settings:
        if setting not in known:
            message = (
                _("The method “{name}” has no setting “{setting}”. Its settings are: {known}.")
                if known
                else _("The method “{name}” has no settings, so leave out “{setting}”.")
            )
            raise InputError(message.format(name=name, setting=setting, known=", ".join(known)))
    return with_settings(method, settings)

"""Population searches by name. To add one, write its file and give it a line here."""

from engine.optimisers.searches import (
    aso,
    bsa,
    de,
    degwo,
    ga,
    gwo,
    ipso,
    ipso_ts,
    krill,
    lso,
    pso,
    sos,
    woa,
)
from engine.optimisers.searches.arena import Search

SEARCHES: dict[str, Search] = {
    "de": de.DifferentialEvolution(),
    "gwo": gwo.GreyWolf(),
    "degwo": degwo.DifferentialGreyWolf(),
    "pso": pso.ParticleSwarm(),
    "ipso": ipso.ImmuneSwarm(),
    "gdm-ipso": ipso.ImmuneSwarm(polish_start=True, hand_over=True),
    "ga": ga.Genetic(),
    "lso": lso.LionSwarm(),
    "ilso": lso.LionSwarm(nonlinear_factor=True, tabu_search=True, golden_sine=True),
    "ipso-ts": ipso_ts.TabuSwarm(),
    "gsaso": aso.GoldenSineAtoms(),
    "qbsa": bsa.QuantumBirds(),
    "awoa": woa.Whales(),
    "akh": krill.KrillHerd(),
    "asos": sos.SymbioticOrganisms(),
}

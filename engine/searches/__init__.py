"""Population searches by name. To add one, write its file and give it a line here."""

from engine.searches.arena import Search
from engine.searches.de import DifferentialEvolution
from engine.searches.degwo import DifferentialGreyWolf
from engine.searches.gwo import GreyWolf

SEARCHES: dict[str, Search] = {
    "de": DifferentialEvolution(),
    "gwo": GreyWolf(),
    "degwo": DifferentialGreyWolf(),
}

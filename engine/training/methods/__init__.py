"""Ways to make a model. `catalogue` names them."""

from abc import abstractmethod

from numpy.random import Generator
from pydantic import Field

from engine.base.language import N_
from engine.base.schema import Frozen
from engine.features.discovery import Discovery
from engine.features.training_set import TrainingSet
from engine.model.estimator import Ensemble, Estimate, Estimator, Member
from engine.model.predictors import Plain
from engine.networks.sample import Rows
from engine.training.fitting import Fit, Report, portion
from engine.training.methods.monitor import Monitor


class Method(Frozen):
    """A way to make a model, with its settings."""

    @abstractmethod
    def train(self, data: TrainingSet, rng: Generator, report: Report) -> Fit: ...


class StaticMethod(Method):
    """A method that needs no timeline, only rows. Its model is the mean of one fit per fold."""

    dynamics: bool = Field(
        False,
        title=N_("Use delays and slow responses"),
        description=N_(
            "Give the method the inputs that matter, each delayed and smoothed as the training "
            "rows suggest, instead of every input as it stands."
        ),
    )

    @abstractmethod
    def fit(self, train: Rows, validation: Rows, rng: Generator, monitor: Monitor) -> Plain:
        """Learn from the training rows. Validation rows only choose and stop."""

    def train(self, data: TrainingSet, rng: Generator, report: Report) -> Fit:
        held_out, ensembles, traces = Estimate.blank(data.y.shape), [], []
        for number, fold in enumerate(data.folds):
            features = Discovery(data, fold[0]).shared_features() if self.dynamics else None
            training, validation = (
                Rows(
                    features.views(data.x, data.timeline, rows)["terms"]
                    if features
                    else data.x[rows],
                    data.y[rows],
                )
                for rows in fold
            )
            monitor = Monitor(portion(report, number, len(data.folds)))
            predictor = self.fit(training, validation, rng, monitor)
            held_out.mean[fold[1]] = predictor.predict(validation.x)
            member = Member(predictor=predictor, view="terms" if features else "inputs")
            targets = tuple(range(data.y.shape[1]))
            ensembles.append(Ensemble(members=(member,), targets=targets, features=features))
            traces.append(monitor.finish())
        estimator = Estimator(ensembles=tuple(ensembles))
        held_out.disagreement[:] = (
            estimator.estimate(data.x, data.timeline).disagreement if ensembles[1:] else 0
        )
        return Fit(estimator, held_out, traces[0])

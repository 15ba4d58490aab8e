"""Tables and plots of a water source model."""

from collections import Counter

import numpy as np
import pandas as pd

from geohazard.geology.chemistry import (
    DOUBTFUL_BALANCE,
    POOR_BALANCE,
    Analyses,
    ion_balance,
    major_ions,
    water_types,
)
from geohazard.learning.open_set import CONFIDENCE
from geohazard.models.source.model import SourceModel
from geohazard.models.source.published import BoostedClassifier
from geohazard.report.chapter import Chapter, Listing, Plot
from geohazard.report.confusion import confusion_counts, draw_confusion
from geohazard.report.convergence import add_convergence
from geohazard.report.scores import score_listing
from geohazard.report.water_diagrams import Waters, water_plots
from geohazard.terms.text import _


def source_chapter(model: SourceModel, analyses: Analyses) -> Chapter:
    """``analyses`` is all the chemistry of the training samples, whether or not it is among the factors."""
    chapter = Chapter(
        key="", title=_("Water source"), plots=diagrams(model), findings=_chemistry_notes(model, analyses)
    )
    names, known = model.output_names(), known_waters(model)
    sources = pd.DataFrame({"source": names, "samples": np.bincount(model.codes_)})
    if known is not None:
        types = np.array(water_types(known.majors))
        usual = [Counter(types[model.codes_ == code]).most_common(1)[0][0] for code in range(len(names))]
        sources["usual_water_type"] = usual
    if model.validation_:
        counts, side = confusion_counts(model.validation_, np.arange(len(names))), 3.2 + 0.35 * len(names)
        named = np.where(counts.any(axis=0), counts.sum(axis=0), np.nan)
        sources = sources.assign(
            precision=counts.diagonal() / named, recall=counts.diagonal() / counts.sum(axis=1)
        )
        chapter.listings["scores"] = score_listing(model.validation_)
        title = _("Sources of the held-out samples")
        table = pd.DataFrame(
            counts, pd.Index(names, name="observed"), [f"predicted_{name}" for name in names]
        )
        chapter.listings["confusion"] = Listing(title, table.reset_index())
        chapter.plots["confusion"] = Plot(
            title, lambda figure: draw_confusion(figure, counts, names), (side + 0.6, side)
        )
        held_out = _(
            "On held-out samples, accuracy is {accuracy:.0%} and macro F1 {macro_f1:.2f}. The plausible set, "
            "meant to hold the true source {confidence:.0%} of the time, held it {set_coverage:.0%} of the "
            "time with {set_size:.1f} sources on average; {called_unknown:.0%} were called unknown."
        )
        chapter.findings.insert(
            0, held_out.format_map(model.validation_.scores | model.checks_ | {"confidence": CONFIDENCE})
        )
    chapter.listings["sources"] = Listing(_("The sources"), sources)
    if isinstance(classifier := model.predictor_.classifier, BoostedClassifier) and classifier.curve.size:
        chosen = _(
            "The search chose {n_estimators} trees of depth {max_depth}, at a "
            "learning rate of {learning_rate:g}."
        )
        chapter.findings.append(chosen.format_map(classifier.settings))
        curves = pd.DataFrame({model.search.upper(): classifier.curve})
        add_convergence(chapter, curves, _("Best cross-validated log loss so far"))
    return chapter


def known_waters(model: SourceModel) -> Waters | None:
    """The training samples, if any has all six major ions."""
    analyses = model.training_chemistry().analyses
    if not analyses or np.isnan(majors := major_ions(analyses)).any(axis=1).all():
        return None
    return Waters(majors, np.array(model.output_names())[model.codes_].tolist())


def diagrams(model: SourceModel, samples: Waters | None = None) -> dict[str, Plot]:
    known = known_waters(model)
    return {} if known is None else water_plots(known, samples)


def _chemistry_notes(model: SourceModel, analyses: Analyses) -> list[str]:
    if known_waters(model) is None:
        return [_("Without all six major ions there is no ion balance, water type or diagram.")]
    imbalance = np.abs(ion_balance(analyses))
    sentence = _(
        "The ions were read as {unit}. They are out of balance by over "
        "{doubtful:g} % in {some} samples, and by "
        "over {poor:g} % in {few}; all were kept."
    )
    counts = {"some": (imbalance > DOUBTFUL_BALANCE).sum(), "few": (imbalance > POOR_BALANCE).sum()}
    return [sentence.format(unit=model.units_, doubtful=DOUBTFUL_BALANCE, poor=POOR_BALANCE, **counts)]

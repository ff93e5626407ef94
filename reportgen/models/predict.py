"""What a fit says of new rows, whatever its family."""

import numpy as np

from reportgen.batches.batch import Batch
from reportgen.models.fit import Answers, Fit


def predict(fit: Fit, alpha: float, batch: Batch) -> Answers:
    """The rows must have every predictor. Where the fit cannot tell an extrapolation, that key is absent."""
    blocks = fit.spec.design.blocks(batch, compact=fit.family.is_compact)
    parts = [_answers(fit, alpha, block) for block in blocks]
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


@np.errstate(over="ignore", invalid="ignore")  # a wild new value gets no number
def _answers(fit: Fit, alpha: float, batch: Batch) -> Answers:
    x = fit.spec.design.compact(batch) if fit.family.is_compact else fit.spec.design.matrix(batch)
    answers = dict(fit.family.answers(fit, x, batch, alpha))
    if (outside := fit.region.extrapolates(x)) is not None:
        answers["extrapolation"] = outside
    if "fit" in answers and (log := fit.spec.logged_response):
        answers |= {f"unlogged_{name}": log.unlog(answers[name]) for name in ("fit", "low", "high")}
    if "fit" in answers and (root := fit.spec.rooted_response):
        undone = root.undo(answers["fit"], answers["low"], answers["high"], fit.solution.heights[0])
        answers |= dict(zip(("original_fit", "original_low", "original_high"), undone, strict=True))
    return answers

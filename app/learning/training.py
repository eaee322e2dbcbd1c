"""From a user's evidence to a model."""

from collections import Counter
from collections.abc import Mapping

import numpy as np

from app.learning.arrays import Floats
from app.learning.calibration import calibrate
from app.learning.doubts import with_doubts
from app.learning.evidence import Evidence, KnnOptions
from app.learning.features import Features
from app.learning.fitting import fit_links, fit_pooled
from app.learning.folds import hold_out
from app.learning.knn import KnnIndex
from app.learning.languages import languages_of
from app.learning.lessons import Lessons
from app.learning.link_model import LinkModel, Tuning
from app.learning.model import NOTHING_LEARNED, Model
from app.learning.verdicts import ModelName, Summary

_DRIFT = 0.15
"""How far the amount of any kind of evidence may change before the scales are set again."""
_TERMS_LISTED = 20


def train(evidence: Evidence, options: KnnOptions, previous: Model | None = None, thorough: bool = False) -> Model:
    """The weights are always fitted anew. Unless `thorough`, cross-validation waits until the evidence has drifted."""
    earlier = previous or Model.untrained()
    # An index comes out the same with or without an earlier one, which spares measuring every pair again.
    plain = KnnIndex.build(evidence.snapshots, options, ranked=False, previous=earlier.plain)
    ranked = KnnIndex.build(evidence.snapshots, options, ranked=True, previous=earlier.ranked)

    languages = languages_of(evidence)
    lessons = Lessons.of(evidence, languages)
    only_dislikes = not lessons.has_likes
    if only_dislikes:
        lessons = lessons.inverted()
    if not lessons.has_likes:
        return Model(plain, ranked)
    features = Features.of(lessons)
    lessons = with_doubts(features, lessons)
    weights, fitted = fit_links(features, lessons)

    amounts = _amounts(evidence, lessons)
    stale = thorough or earlier.plain.options != options or _drifted(earlier.measured_on, amounts)
    if earlier.links and not stale:
        scales, qualities, amounts = earlier.links.tuning.scales, earlier.summary.held_out, earlier.measured_on
    else:
        held = hold_out(features, lessons)
        scales, measured = calibrate(lessons, fitted, held, {"fretcit": plain, "r-fretcit": ranked})
        qualities = NOTHING_LEARNED.held_out | measured

    pooled = fit_pooled(features, lessons.bags) if scales.pooled.share else np.zeros(0, np.float32)
    tuning = Tuning(languages, features.off_theme, scales, only_dislikes)
    raising, lowering = (_telling_terms(features, lessons, sign * weights) for sign in (1, -1))
    liked, disliked = ([], raising) if only_dislikes else (raising, lowering)
    deciding: ModelName = "fretcit" if scales.knn.share > 0.5 else "links"
    links = LinkModel(features.vocabulary, features.themes, weights, pooled, tuning)
    return Model(plain, ranked, links, Summary(liked, disliked, qualities, deciding), amounts)


def _amounts(evidence: Evidence, lessons: Lessons) -> Mapping[str, int]:
    amounts = Counter(f"{example.kind} {example.interested} {example.group}" for example in evidence.examples)
    amounts.update(f"snapshot {snapshot.interested}" for snapshot in evidence.snapshots)
    return {
        **amounts,
        "background": int(lessons.background.sum()),
        "read": int(lessons.read.sum()),
        "bags": len(lessons.bags),
        "labels": len(evidence.snapshots) + evidence.older_labels,  # grows on when the rest only turns over
    }


def _drifted(then: Mapping[str, int], now: Mapping[str, int]) -> bool:
    return then.keys() != now.keys() or any(abs(now[kind] - then[kind]) > _DRIFT * then[kind] for kind in then)


def _telling_terms(features: Features, lessons: Lessons, weights: Floats) -> list[str]:
    """The terms that raise scores most under `weights`, as the pages spell them."""
    terms = features.terms
    effect = weights * np.sqrt(np.bincount(terms.indices, terms.data, len(weights)))
    columns = [column for column in np.argsort(-effect)[:_TERMS_LISTED] if effect[column] > 0]
    chosen = np.zeros(len(weights), np.bool_)
    chosen[columns] = True
    entries = np.flatnonzero(chosen[terms.indices] & (terms.data > 0))
    words = []
    for column in columns:
        holders = entries[terms.indices[entries] == column]
        entry = holders[terms.data[holders].argmax()]
        row = np.searchsorted(terms.indptr, entry, side="right") - 1
        words.append(lessons.pages[row].words[entry - terms.indptr[row]])
    return list(dict.fromkeys(words))

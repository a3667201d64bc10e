"""Builds the models that a method needs from the catalogue and the user's answers."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from eventrec.errors import EventrecError, InvalidInput
from eventrec.recognition import pictures
from eventrec.recognition.catalogue import Catalogue
from eventrec.recognition.concepts import Vocabulary, load_vocabulary
from eventrec.recognition.evidence import Lesson
from eventrec.recognition.graphical import GraphicalModel, Variant, fit_graphical
from eventrec.recognition.methods import METHODS
from eventrec.recognition.pictures import Pictures
from eventrec.recognition.prompts import Prompts
from eventrec.recognition.selection import Classifier, fit_selection
from eventrec.recognition.teaching import Answers, Example, seeded, study
from eventrec.vision.space import ImageNetSpace, Space, TextSpace

_BLEND_SELECTS_IN = (ImageNetSpace,)
"""With SigLIP, selection measures as no gain, and importing scikit-learn would cost every run a second."""
_MOST_SELECTION_ALBUMS = 16
"""Of each event, the last given. An SVM's cost grows with the square of its photos."""


@dataclass(frozen=True)
class Models:
    vocabulary: Vocabulary
    graphical: GraphicalModel
    """With the answers' counts. Every method's explanations come from it."""
    pictures: Pictures
    answers: Answers | None = None


def fit_models(catalogue: Catalogue, space: Space, method: str, lessons: Sequence[Lesson]) -> Models:
    if method not in METHODS:
        raise InvalidInput(f"There is no method '{method}'. Choose one of: {', '.join(METHODS)}.")
    vocabulary = load_vocabulary(catalogue, space)
    examples = [] if method == "prompts" else study(lessons, catalogue, vocabulary)
    graphical = _graphical(vocabulary, examples)
    described = [bool(row.any()) for row in vocabulary.expected]
    taught = {example.event for example in examples}
    graphical_recipe = pictures.GRAPHICAL if isinstance(space, TextSpace) else pictures.GRAPHICAL_ON_IMAGENET

    if method == "prompts":
        if not isinstance(space, TextSpace):
            raise EventrecError(
                f"The method 'prompts' needs a backbone that understands text, and {space.backbone} does not. "
                "Use --method blend, or the backbone siglip2."
            )
        model = Pictures(catalogue, pictures.PROMPTS, described, graphical, Prompts(catalogue, space))
        return Models(vocabulary, graphical, model)

    if method == "graphical":
        known = [is_described or column in taught for column, is_described in enumerate(described)]
        return Models(vocabulary, graphical, Pictures(catalogue, graphical_recipe, known, graphical))

    if method == "selection":
        classifier = _classifier(examples, graphical)
        if classifier is None:
            raise EventrecError(
                "The method 'selection' learns from your answers, and needs them for at least two different events. "
                "Give some with `eventrec label PATH EVENT`, or use --method blend."
            )
        known = [column in taught for column in range(len(described) - 1)] + [True]
        return Models(
            vocabulary, graphical, Pictures(catalogue, pictures.SELECTION, known, graphical, None, classifier)
        )

    # The blend keeps the catalogue's models untaught, so that answers cannot harm albums unlike them.
    untaught = _graphical(vocabulary, []) if examples else graphical
    if isinstance(space, TextSpace):
        model = Pictures(catalogue, pictures.BLEND, described, untaught, Prompts(catalogue, space))
    else:
        model = Pictures(catalogue, graphical_recipe, described, untaught)
    if not examples:
        return Models(vocabulary, graphical, model)
    sights = [example.sight for example in examples]
    verdicts = np.stack([model.probabilities(s.mean(model.support(s)), float(s.votes.sum())) for s in sights])
    classifier = _classifier(examples, graphical) if isinstance(space, _BLEND_SELECTS_IN) else None
    return Models(vocabulary, graphical, model, Answers(examples, verdicts, graphical, classifier))


def _graphical(vocabulary: Vocabulary, examples: Sequence[Example]) -> GraphicalModel:
    return fit_graphical(vocabulary.expected, vocabulary.is_scene, [example.counts for example in examples], Variant())


def _classifier(examples: Sequence[Example], graphical: GraphicalModel) -> Classifier | None:
    by_event: dict[int, list[Example]] = {}
    for example in examples:
        by_event.setdefault(example.event, []).append(example)
    kept = [example for group in by_event.values() for example in group[-_MOST_SELECTION_ALBUMS:]]
    return fit_selection(seeded(kept, graphical)) if len(by_event) > 1 else None

"""Builds the models that a method needs from the catalogue and the user's answers."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from eventrec.arrays import Floats
from eventrec.errors import EventrecError, InvalidInput
from eventrec.recognition.blend.context import Context
from eventrec.recognition.blend.resemblance import ResemblanceModel
from eventrec.recognition.blend.telling import TellingScorer, concept_votes, load_weights
from eventrec.recognition.catalogue import Catalogue
from eventrec.recognition.evidence import LabelledAlbum
from eventrec.recognition.features import TrainingExample, training_examples
from eventrec.recognition.graphical.concepts import Vocabulary, load_vocabulary
from eventrec.recognition.graphical.model import GraphicalModel, Variant, fit_graphical
from eventrec.recognition.methods import METHODS
from eventrec.recognition.prompts import Prompts
from eventrec.recognition.scorer import GRAPHICAL, GRAPHICAL_ON_IMAGENET, PROMPTS, SELECTION, MeanScorer, Scorer
from eventrec.recognition.selection.rounds import Classifier, fit_selection
from eventrec.recognition.selection.seeds import choose_seeds
from eventrec.vision.space import ImageNetSpace, Space, TextSpace

_BLEND_SELECTS_IN = (ImageNetSpace,)
"""With SigLIP, selection measures as no gain, and importing scikit-learn would cost every run a second."""
_MOST_SELECTION_ALBUMS = 16
"""Of each event, the last given. An SVM's cost grows with the square of its photos."""


@dataclass(frozen=True)
class FittedModels:
    vocabulary: Vocabulary
    graphical: GraphicalModel
    """With the answers' counts. Every method's explanations come from it."""
    scorer: Scorer
    context: Context | None = None
    resemblance: ResemblanceModel | None = None


def fit_models(catalogue: Catalogue, space: Space, method: str, training_set: Sequence[LabelledAlbum]) -> FittedModels:
    if method not in METHODS:
        raise InvalidInput(f"There is no method '{method}'. Choose one of: {', '.join(METHODS)}.")
    vocabulary = load_vocabulary(catalogue, space)
    examples = [] if method == "prompts" else training_examples(training_set, catalogue, vocabulary)
    graphical = _graphical(vocabulary, examples)
    described = [bool(row.any()) for row in vocabulary.expected]
    taught = {example.event for example in examples}
    graphical_parameters = GRAPHICAL if isinstance(space, TextSpace) else GRAPHICAL_ON_IMAGENET

    if method == "prompts":
        if not isinstance(space, TextSpace):
            raise EventrecError(
                f"The method 'prompts' needs a backbone that understands text, and {space.backbone} does not. "
                "Use --method blend, or the backbone siglip2."
            )
        scorer: Scorer = MeanScorer(catalogue, PROMPTS, described, graphical, Prompts(catalogue, space))
        return FittedModels(vocabulary, graphical, scorer)

    if method == "graphical":
        known = [is_described or column in taught for column, is_described in enumerate(described)]
        return FittedModels(vocabulary, graphical, MeanScorer(catalogue, graphical_parameters, known, graphical))

    if method == "selection":
        classifier = _classifier(examples, graphical)
        if classifier is None:
            raise EventrecError(
                "The method 'selection' learns from your answers, and needs them for at least two different events. "
                "Give some with `eventrec label PATH EVENT`, or use --method blend."
            )
        known = [column in taught for column in range(len(described) - 1)] + [True]
        return FittedModels(vocabulary, graphical, MeanScorer(catalogue, SELECTION, known, graphical, None, classifier))

    # The blend keeps the catalogue's models untaught, so that answers cannot harm albums unlike them.
    if isinstance(space, TextSpace):
        scorer = TellingScorer(
            catalogue, load_weights(), Prompts(catalogue, space), concept_votes(vocabulary, Variant())
        )
    else:
        scorer = MeanScorer(catalogue, graphical_parameters, described, _graphical(vocabulary, []))
    context = Context(catalogue, space, training_set)
    if not examples:
        return FittedModels(vocabulary, graphical, scorer, context)
    verdicts = np.stack([_untaught_verdict(example, scorer, context) for example in examples])
    classifier = _classifier(examples, graphical) if isinstance(space, _BLEND_SELECTS_IN) else None
    resemblance = ResemblanceModel(catalogue, examples, verdicts, graphical, classifier)
    return FittedModels(vocabulary, graphical, scorer, context, resemblance)


def _untaught_verdict(example: TrainingExample, scorer: Scorer, context: Context) -> Floats:
    features, bonus = example.features, context.bonus(context.hints(example.evidence))
    return scorer.probabilities(features.mean(scorer.support(features)), features.distinct, bonus)


def _graphical(vocabulary: Vocabulary, examples: Sequence[TrainingExample]) -> GraphicalModel:
    return fit_graphical(vocabulary.expected, vocabulary.is_scene, [example.counts for example in examples], Variant())


def _classifier(examples: Sequence[TrainingExample], graphical: GraphicalModel) -> Classifier | None:
    by_event: dict[int, list[TrainingExample]] = {}
    for example in examples:
        by_event.setdefault(example.event, []).append(example)
    kept = [example for group in by_event.values() for example in group[-_MOST_SELECTION_ALBUMS:]]
    return fit_selection(choose_seeds(kept, graphical)) if len(by_event) > 1 else None

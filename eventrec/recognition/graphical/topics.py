"""Latent topics between events and concepts: equations 6 to 9 of Bacha, Allili and Benblidia (2016)."""

from dataclasses import dataclass

import numpy as np

from eventrec.arrays import Floats, normalise


@dataclass(frozen=True)
class Topics:
    topic_given_event: Floats
    """(events, topics). The paper's φ for objects and ψ for scenes."""
    concept_given_topic: Floats
    """(topics, concepts). The paper's π for objects and γ for scenes."""

    @property
    def concept_given_event(self) -> Floats:
        """(events, concepts), with the topic summed out as in equations 18 and 19."""
        return self.topic_given_event @ self.concept_given_topic


def dirichlet_estimate(counts: Floats, prior: float) -> Floats:
    """Equations 6 to 9, for each row: ``(n + κ) / (Σn + Kκ)``."""
    return normalise(counts + np.float32(prior))


def improve_topics(topics: Topics, counts: Floats, topic_prior: float, concept_prior: float) -> Topics:
    """One step of EM on (events, concepts) counts.

    The responsibilities ``q(u|e,x) = φ[e,u] π[u,x] / p(x|e)`` are only ever summed, so they are never stored.
    """
    surprise = counts / topics.concept_given_event
    topic_counts = topics.topic_given_event * (surprise @ topics.concept_given_topic.T)
    concept_counts = topics.concept_given_topic * (topics.topic_given_event.T @ surprise)
    return Topics(dirichlet_estimate(topic_counts, topic_prior), dirichlet_estimate(concept_counts, concept_prior))


def fit_topics(counts: Floats, topic_prior: float = 1.0, concept_prior: float = 0.1, steps: int = 10) -> Topics:
    """Fit one topic per event, starting from naive Bayes so that the result is the same every time."""
    own_topic = np.diag(counts.sum(axis=1))
    topics = Topics(dirichlet_estimate(own_topic, topic_prior), dirichlet_estimate(counts, concept_prior))
    for _ in range(steps):
        topics = improve_topics(topics, counts, topic_prior, concept_prior)
    return topics

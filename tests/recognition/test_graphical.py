"""The first paper's equations, each against an example worked out another way."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from sklearn.metrics import mutual_info_score

from eventrec.recognition.features import Features, TrainingExample
from eventrec.recognition.graphical.model import ALBUM_PHOTOS, AlbumCounts, Variant, fit_graphical
from eventrec.recognition.graphical.relevance import beta_estimate, mutual_information, observed_relevance
from eventrec.recognition.graphical.topics import Topics, dirichlet_estimate, fit_topics, improve_topics


def floats(values):
    return np.array(values, dtype=np.float32)


def test_equations_6_to_9():
    # (3 + 1) / (4 + 3), (1 + 1) / 7, (0 + 1) / 7
    assert dirichlet_estimate(floats([[3, 1, 0]]), 1.0) == pytest.approx(floats([[4 / 7, 2 / 7, 1 / 7]]))


def test_a_step_of_em_equals_the_sums_written_out():
    phi, pi = floats([[0.7, 0.3], [0.2, 0.8]]), floats([[0.5, 0.4, 0.1], [0.1, 0.3, 0.6]])
    counts = floats([[6, 3, 1], [0, 2, 8]])
    n, m = np.zeros((2, 2)), np.zeros((2, 3))
    for e, u, x in np.ndindex(2, 2, 3):
        share = counts[e, x] * phi[e, u] * pi[u, x] / (phi[e, 0] * pi[0, x] + phi[e, 1] * pi[1, x])
        n[e, u] += share
        m[u, x] += share
    improved = improve_topics(Topics(phi, pi), counts, 1.0, 0.5)
    assert improved.topic_given_event == pytest.approx((n + 1) / (n.sum(axis=1, keepdims=True) + 2))
    assert improved.concept_given_topic == pytest.approx((m + 0.5) / (m.sum(axis=1, keepdims=True) + 1.5))


@settings(derandomize=True, deadline=None, max_examples=40)
@given(arrays(np.float32, (3, 5), elements=st.integers(0, 50)))
def test_em_never_lowers_the_penalised_likelihood(counts):
    def objective(topics):
        priors = np.log(topics.topic_given_event).sum() + 0.1 * np.log(topics.concept_given_topic).sum()
        return (counts * np.log(topics.concept_given_event)).sum() + priors

    values = [objective(fit_topics(counts, steps=steps)) for steps in range(5)]
    assert (np.diff(values) > -1e-2).all()


@pytest.mark.parametrize("seed", range(3))
def test_em_recovers_the_parameters_that_generated_the_data(seed):
    random = np.random.default_rng(seed)
    # Each topic has a concept of its own and an event of its own, which makes the factors identifiable.
    phi = floats([[1, 0], [0, 1], [0.3, 0.7]])
    pi = floats([[0.6, 0.3, 0.1, 0], [0, 0.1, 0.2, 0.7]])
    counts = floats(
        [
            sum(
                random.multinomial(n, p)
                for n, p in zip(random.multinomial(50_000, row / row.sum()), pi * 0.999999, strict=True)
            )
            for row in phi
        ]
    )
    topics = Topics(floats([[0.9, 0.1], [0.1, 0.9], [0.5, 0.5]]), np.full((2, 4), 0.25, np.float32))
    for _ in range(300):
        topics = improve_topics(topics, counts, 0.01, 0.01)
    assert topics.topic_given_event == pytest.approx(phi, abs=0.02)
    assert topics.concept_given_topic == pytest.approx(pi, abs=0.02)
    assert fit_topics(counts).concept_given_event == pytest.approx(phi @ pi, abs=0.01)


def test_equation_4_on_a_perfect_and_a_useless_concept():
    assert mutual_information(floats([[1, 0.3], [0, 0.3]])) == pytest.approx(floats([[math.log(2), 0]] * 2), abs=1e-6)


def test_equations_4_and_5_against_photos_counted_one_by_one():
    shown = np.array([[8, 1], [2, 5], [0, 4]])  # of ten photos an event
    events = np.repeat(range(3), 10)
    relevance = observed_relevance(floats(shown / 10))
    for event, concept in np.ndindex(3, 2):
        present = np.concatenate([np.arange(10) < count for count in shown[:, concept]])
        correlated = np.corrcoef(present, events == event)[0, 1] > 0
        expected = 1 - math.exp(-mutual_info_score(present, events == event) * correlated)
        assert relevance[event, concept] == pytest.approx(expected, abs=1e-6)


def test_equation_13_is_the_mode_of_the_posterior():
    theta = np.linspace(0.0001, 0.9999, 9999)
    posterior = theta ** (2 - 1) * (1 - theta) ** (3 - 1) * theta**6.5 * (1 - theta) ** (20 - 6.5)
    assert beta_estimate(floats([6.5]), 20, alpha=2, beta=3) == pytest.approx(theta[posterior.argmax()], abs=1e-3)


IS_SCENE = np.array([False, False, True, True])
ALBUMS = [
    AlbumCounts(0, floats([0.8, 0.2, 0.5, 0.5]), presence=floats([1, 0.3, 0.9, 0.6])),
    AlbumCounts(1, floats([0.1, 0.9, 0.3, 0.7]), presence=floats([0.2, 1, 0.4, 1])),
]
NO_PRIOR = np.zeros((2, 4), np.float32)


def test_equations_14_to_19_are_the_logarithm_of_the_product():
    _, detections, presence = map(np.stack, zip(*ALBUMS, strict=True))
    joint = np.ones(2)
    for branch, concept in ((~IS_SCENE, 0), (~IS_SCENE, 0), (IS_SCENE, 1)):
        topics = fit_topics(ALBUM_PHOTOS * detections[:, branch])
        theta = (2 + 20 * observed_relevance(presence[:, branch]) - 1) / (2 + 2 + 20 - 2)
        for e in range(2):
            paths = [topics.topic_given_event[e, u] * topics.concept_given_topic[u, concept] for u in range(2)]
            joint[e] *= sum(paths) * theta[e, concept]
    model = fit_graphical(NO_PRIOR, IS_SCENE, ALBUMS, Variant(relevance="paper"))
    assert model.log_likelihood(floats([2, 0, 0, 1])) == pytest.approx(np.log(joint), abs=1e-4)


def test_the_branches_add_up_and_ignore_each_other():
    objects, scenes, both = (
        fit_graphical(NO_PRIOR, IS_SCENE, ALBUMS, variant).log_weights
        for variant in (Variant(scenes=False), Variant(objects=False), Variant())
    )
    assert not objects[:, IS_SCENE].any() and not scenes[:, ~IS_SCENE].any()
    assert objects + scenes == pytest.approx(both)


@pytest.mark.parametrize("relevance", ["none", "paper", "rescaled", "weighted"])
def test_albums_sampled_from_the_model_are_recognised(relevance):
    random = np.random.default_rng(0)
    truth = random.dirichlet(np.full(30, 0.2), size=5)
    train, test = (
        [(e, floats(random.multinomial(40, truth[e]) / 40)) for e in range(5) for _ in range(6)] for _ in "ab"
    )
    train = [AlbumCounts(event, album, album) for event, album in train]
    model = fit_graphical(np.zeros((5, 30), np.float32), np.arange(30) >= 20, train, Variant(relevance=relevance))
    assert np.mean([model.log_likelihood(album).argmax() == event for event, album in test]) >= 0.9


def test_confirmed_albums_add_to_the_prior_counts():
    prior = floats([[0.1, 0.9, 0.5, 0.5], [0.5, 0.5, 0.5, 0.5]])
    album = floats([1, 0, 0.5, 0.5])
    models = [fit_graphical(prior, IS_SCENE, [AlbumCounts(0, album, np.sign(album))] * n, Variant()) for n in (0, 6)]
    assert [model.log_likelihood(album).argmax() for model in models] == [1, 0]


def theta_of(albums, relevance):
    with_theta, without = (fit_graphical(NO_PRIOR, IS_SCENE, albums, Variant(relevance=r)) for r in (relevance, "none"))
    return np.exp(with_theta.log_weights - without.log_weights)


def test_rescaling_gives_each_branchs_most_relevant_concept_a_relevance_of_one():
    theta = theta_of(ALBUMS, Variant().relevance)
    assert [theta[:, branch].max() for branch in (IS_SCENE, ~IS_SCENE)] == pytest.approx([21 / 22] * 2)
    assert theta_of(ALBUMS, "paper").max() < 0.5


def test_the_bootstrap_tells_albums_that_disagree_from_albums_that_agree():
    # Half of either event's photos show the first concept, so only a sample of the albums can find it relevant.
    def albums(*shown):
        return [AlbumCounts(e, floats([0.5] * 4), floats([p, 0.5, 0.5, 0.5])) for e in range(2) for p in shown]

    assert theta_of(albums(0.5, 0.5), "paper")[:, 0] == pytest.approx([1 / 22] * 2)
    assert (theta_of(albums(0, 1), "paper")[:, 0] > 1.5 / 22).all()


def test_presence_counts_the_photos_that_show_a_concept_however_faintly():
    detections = floats([[0.02, 0.9], [0.03, 0], [0, 0], [0.05, 0]])
    counts = TrainingExample(Features(detections, np.ones(4, np.float32), detections), 0, [], None).counts
    assert counts.presence.tolist() == [0.75, 0.25]
    assert counts.detections == pytest.approx([0.025, 0.225])

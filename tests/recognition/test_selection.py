from dataclasses import replace

import numpy as np
import pytest
from sklearn.svm import SVC

from eventrec.arrays import unit
from eventrec.recognition.selection.rounds import (
    _train,
    fit_selection,
    selection_rounds,
    validated_rounds,
)
from eventrec.recognition.selection.seeds import SeededAlbum
from tests.recognition.spaces import showing


def at(*degrees):
    return np.array([[np.cos(angle), np.sin(angle)] for angle in np.radians(degrees)], dtype=np.float32)


def test_a_round_worked_out_on_a_circle():
    # The seeds lie 30° apart, so that is the threshold, and the two at ±40° face each other as support vectors.
    # 20° is within it. 42° is a near-duplicate, 150° too far, and -5° in an album of the other event.
    albums = [SeededAlbum(at(40, 70, 20, 42, 150), 0, [0, 1]), SeededAlbum(at(-40, -70, -5), 1, [0, 1])]
    first, second = (np.flatnonzero(classifier.trained_on).tolist() for classifier in selection_rounds(albums))
    assert first == [0, 1, 5, 6]
    assert second == [0, 1, 2, 5, 6]


def noisy_albums(per_event):
    """Fifteen photos of the event, then ten irrelevant ones."""
    return [
        SeededAlbum(
            unit(np.concatenate([showing([name] * 3, 15, seed), showing(["cat"] * 3, 10, 10 * seed + event)])),
            event,
            range(3),
        )
        for event, name in enumerate("abc")
        for seed in range(per_event)
    ]


def test_selection_grows_and_leaves_irrelevant_photos_out():
    *_, last = selection_rounds(noisy_albums(2))
    chosen = last.trained_on.reshape(6, 25)
    assert chosen[:, 3:15].sum() > 12
    assert not chosen[:, 15:].any()
    assert [last.predict(unit(showing([name] * 3, 5, 99))) for name in "abc"] == [0, 1, 2]


def test_the_classifier_is_a_linear_svm_on_the_chosen_photos():
    albums = noisy_albums(1)
    classifier = fit_selection(albums)
    photos, chosen = np.concatenate([album.photos for album in albums]), classifier.trained_on
    svm = SVC(kernel="linear", C=3, class_weight="balanced").fit(photos[chosen], np.repeat(range(3), 25)[chosen] == 1)
    assert classifier.decide(photos)[:, 1] == pytest.approx(svm.decision_function(photos), abs=1e-2)


def test_rounds_are_validated_once_there_are_albums_to_spare():
    # The seeds put the border at 0°. The second round adds the photo at 15°, which moves it past the one at -3°.
    seeded = [SeededAlbum(at(40, 70, 15), 0, [0, 1]), SeededAlbum(at(-40, -70), 1, [0, 1])]
    others = [SeededAlbum(at(-3), 0, []), SeededAlbum(at(-50), 1, [])]
    assert validated_rounds(seeded + others * 19) == 2
    assert validated_rounds(seeded + others * 15) == 1  # too few to hold out
    assert validated_rounds(noisy_albums(16)) == 1  # the seeds alone recognise every held-out album


def test_a_support_vector_of_another_events_svm_recruits_too():
    albums = [SeededAlbum(unit(showing([name] * 3, 12)), event, range(6)) for event, name in enumerate("abc")]
    albums = [replace(album, photos=unit(album.photos[:, :4] + 0.1 * np.eye(4)[album.event])) for album in albums]
    photos, labels = np.concatenate([album.photos for album in albums]), np.repeat(range(3), 12)
    svms = [SVC(kernel="linear", C=3, class_weight="balanced").fit(photos, labels == event) for event in range(3)]
    expected = {row for svm in svms for row in svm.support_}
    assert expected > {row for event, svm in enumerate(svms) for row in svm.support_ if labels[row] == event}
    assert set(np.flatnonzero(_train(photos, labels, np.ones(36, bool))[1])) == expected

import pytest

import stormenv
from hidden.faulty_dice import Fault
from stormenv.conformance import CHECKS, resampling_has_the_right_frequencies, secrets_stay_secret

pytestmark = pytest.mark.slow


def with_fault(fault):
    return stormenv.load("faulty_dice", fault=int(fault))


@pytest.mark.filterwarnings("ignore:.*for want of a change alone")
@pytest.mark.parametrize("check", CHECKS)
def test_liars_dice_conforms(check):
    check(stormenv.load("liars_dice"))


@pytest.mark.parametrize("check", [secrets_stay_secret, resampling_has_the_right_frequencies])
def test_the_copy_passes_without_a_fault(check):
    check(with_fault(Fault.NONE))


@pytest.mark.parametrize(
    ("fault", "what"),
    [
        (Fault.OBSERVATION, "the observation vector-v0"),
        (Fault.MASK, "the mask"),
        (Fault.TEXT, "the text"),
        (Fault.SENTENCE, "the sentence for a move"),
        (Fault.PICTURE, "the picture"),
        (Fault.CLONES, "resampling"),
        (Fault.NEVER_THE_TRUTH, "resampling"),
        (Fault.CHANGES_ITS_OWN, "the observation vector-v0"),
    ],
)
def test_a_leak_is_caught(fault, what):
    with pytest.raises(AssertionError, match=f"^{what} gives a secret away"):
        secrets_stay_secret(with_fault(fault))


@pytest.mark.parametrize(
    ("fault", "words"),
    [(Fault.CLONES, "never varies"), (Fault.LOADED_DIE, "of the time"), (Fault.NEVER_THE_TRUTH, "of the time")],
)
def test_a_wrong_resampler_is_caught(fault, words):
    with pytest.raises(AssertionError, match=words):
        resampling_has_the_right_frequencies(with_fault(fault))

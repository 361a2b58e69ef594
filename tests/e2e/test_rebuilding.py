"""A model that is too large to be rebuilt by the lesson that makes it due is left to the daemon."""
from mishaps import scores, teach
from sample_mail import spam


def test_the_daemon_rebuilds_a_large_model_as_retrain_would(thresher):
    notes = [b"From: a@example.test\nSubject: note %d\n\nhello\n" % number for number in range(8200)]
    teach(thresher, "ham", notes)
    teach(thresher, "spam", map(spam, range(100)))
    daemon = thresher.serve()
    for first in (100, 108):
        teach(thresher, "spam", map(spam, range(first, first + 8)))
    daemon.wait_for_log("rebuilt the model from 8316 lessons")
    rebuilt = scores(thresher)
    thresher.run("retrain")
    assert scores(thresher) == rebuilt

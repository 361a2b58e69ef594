"""What one person teaches, rightly or wrongly, must not spoil the filter for the others.

Each database has its own hash key, which moves a few verdicts. The limits leave room for that.
"""
import itertools
import operator

import pytest

from classroom import ADMIN, BYSTANDER, USERS, marks, share_marked, shares_of, teach
from feedback_site import Maildir, wait_for_lessons
from program import Thresher
from site_mail import SiteMail

TAUGHT, JUDGED = 200, 300
CARELESS = "careless@example.test"


@pytest.fixture
def mail():
    return SiteMail()


class Exam:
    """New spam and good mail, on its way to a user who has taught nothing."""

    def __init__(self, mail):
        self.spam, self.ham = mail.spam(JUDGED), mail.ham(JUDGED)

    def verdicts(self, thresher):
        return marks(thresher, self.spam + self.ham)

    def assert_passed(self, thresher, caught):
        assert share_marked(thresher, self.spam) >= caught
        assert share_marked(thresher, self.ham) <= 0.01


@pytest.fixture
def exam(mail):
    return Exam(mail)


@pytest.fixture
def caught(thresher, mail, exam):
    """Ten careful users teach the filter. This is the share of the exam's spam that it then marks."""
    for (user, spam), (_, ham) in zip(shares_of(mail.spam(TAUGHT)), shares_of(mail.ham(TAUGHT))):
        teach(thresher, user, spam, ham)
    exam.assert_passed(thresher, caught=0.75)
    return share_marked(thresher, exam.spam)


def share_changed(before, after):
    return sum(map(operator.ne, before, after)) / len(before)


def watched_maildirs(thresher, users):
    thresher.configure(feedback={"maildirs": [f"{thresher.folder}/mail/*"]})
    return {user: Maildir(thresher.folder / "mail" / user) for user in users}


def keep(maildir, messages):
    for message in messages:
        maildir.add("", message, flags="S", days_old=8)


def test_a_site_with_read_mail_and_an_empty_junk_starts_marking(thresher, mail, exam):
    maildirs = watched_maildirs(thresher, USERS)
    for user, ham in shares_of(mail.ham(400)):
        keep(maildirs[user], ham)
    thresher.serve()
    wait_for_lessons(thresher, spam=0, ham=400)

    for day in range(1, 6):
        for user, spam in shares_of(mail.spam(10 * day)):
            for message in spam:
                maildirs[user].move(maildirs[user].add("", message), ".Junk")
        wait_for_lessons(thresher, spam=10 * sum(range(day + 1)), ham=400)
    exam.assert_passed(thresher, caught=0.7)


def test_a_user_who_archives_junk_does_little_harm_and_forget_undoes_it(thresher, mail, exam, caught):
    before = exam.verdicts(thresher)
    spam = mail.spam(100)
    maildir = watched_maildirs(thresher, [CARELESS])[CARELESS]
    daemon = thresher.serve()
    scans = (daemon.scan(message, recipients=(CARELESS,)) for message in spam)
    filed = [maildir.add(".Junk", scan.marked) for scan in scans if scan.verdict == "spam"][:50]
    # Once this later lesson is learnt, the daemon has seen the mail in Junk.
    maildir.add(".Junk", mail.spam(1)[0])
    wait_for_lessons(thresher, spam=TAUGHT + 1, ham=TAUGHT)

    for file in filed:
        maildir.move(file, ".Archive")
    wait_for_lessons(thresher, spam=TAUGHT + 1, ham=TAUGHT + 50)
    exam.assert_passed(thresher, caught - 0.1)

    thresher.run("forget", "--user", CARELESS)
    assert share_changed(before, exam.verdicts(thresher)) <= 0.02


def test_spam_that_users_read_and_leave_does_not_wear_the_filter_down(thresher, mail, exam, caught):
    maildirs = watched_maildirs(thresher, USERS[:3])
    thresher.serve()
    for week in range(1, 5):
        for user, messages in shares_of(mail.spam(15) + mail.ham(30), USERS[:3]):
            keep(maildirs[user], messages)
        wait_for_lessons(thresher, spam=TAUGHT, ham=TAUGHT + 45 * week)
    exam.assert_passed(thresher, caught - 0.1)


def test_many_copies_of_one_wave_do_not_crowd_out_other_spam(thresher, mail, exam, caught):
    *copies, following = mail.wave(49)
    teach(thresher, ADMIN, spam=copies)
    exam.assert_passed(thresher, caught - 0.05)
    thresher.run("retrain")
    exam.assert_passed(thresher, caught - 0.05)
    assert marks(thresher, [following]) == [True]


@pytest.mark.usefixtures("caught")
def test_a_junked_wave_is_marked_for_that_user_at_once_and_for_all_when_others_agree(thresher, mail):
    first, second, third, *following = mail.wave(6)
    assert not any(marks(thresher, following, USERS[0]))

    teach(thresher, USERS[0], spam=[first])
    assert all(marks(thresher, following, USERS[0]))
    assert not any(marks(thresher, following, BYSTANDER))

    teach(thresher, USERS[1], spam=[second])
    teach(thresher, USERS[2], spam=[third])
    assert all(marks(thresher, following, BYSTANDER))
    thresher.run("retrain")
    assert all(marks(thresher, following, BYSTANDER))


@pytest.mark.usefixtures("caught")
@pytest.mark.parametrize("junked", [1, 3])
def test_a_newsletter_that_one_user_junks_still_reaches_the_others(thresher, mail, junked):
    newsletters = [mail.newsletter(junked + 10) for _ in range(4)]
    later = [issue for issues in newsletters for issue in issues[junked:]]
    lost_before = sum(marks(thresher, later))
    assert lost_before <= 2

    for issues in newsletters:
        teach(thresher, USERS[0], spam=issues[:junked])
    assert share_marked(thresher, later, USERS[0]) >= 0.8
    assert sum(marks(thresher, later)) <= lost_before
    thresher.run("retrain")
    assert sum(marks(thresher, later)) <= lost_before


@pytest.mark.usefixtures("caught")
def test_junking_spam_that_is_marked_anyway_does_not_let_its_senders_through(thresher, mail):
    runs = [mail.spam_of_one_sender(11) for _ in range(10)]
    runs = [run for run, marked in zip(runs, marks(thresher, [run[0] for run in runs])) if marked]
    later = [message for run in runs for message in run[1:]]
    before = share_marked(thresher, later)
    assert before >= 0.7

    teach(thresher, USERS[0], spam=[run[0] for run in runs])
    assert share_marked(thresher, later) >= before - 0.05


def test_a_young_model_with_narrow_good_mail_spares_the_other_kinds_as_they_come(thresher, mail, exam):
    teach(thresher, ADMIN, mail.spam(100), mail.narrow_ham(10))
    lost = 0
    for _ in range(10):
        ham = mail.ham(10)
        lost += sum(marks(thresher, ham))
        teach(thresher, ADMIN, mail.spam(10), ham)
    assert lost <= 2
    exam.assert_passed(thresher, caught=0.5)


def test_the_order_of_lessons_and_retraining_hardly_change_the_verdicts(thresher, running, mail, exam):
    spam = [(user, {"spam": messages}) for user, messages in shares_of(mail.spam(TAUGHT))]
    ham = [(user, {"ham": messages}) for user, messages in shares_of(mail.ham(TAUGHT))]
    mixed = list(itertools.chain(*zip(spam, ham)))
    verdicts = []
    for name, order in (("mixed", mixed), ("spam-first", spam + ham), ("ham-first", ham + spam)):
        (thresher.folder / name).mkdir()
        site = running(Thresher(thresher.folder / name))
        for user, messages in order:
            teach(site, user, **messages)
        exam.assert_passed(site, caught=0.75)
        verdicts.append(exam.verdicts(site))
        site.run("retrain")
        verdicts.append(exam.verdicts(site))
    assert max(itertools.starmap(share_changed, itertools.combinations(verdicts, 2))) <= 0.05

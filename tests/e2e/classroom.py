"""Teaches lists of messages in users' names, and asks what the filter then makes of others."""
from sample_mail import write_mbox

USERS = [f"user{number}@example.test" for number in range(10)]
BYSTANDER = "bystander@example.test"
ADMIN = None


def teach(thresher, user, spam=(), ham=()):
    arguments = ["--user", user] if user else []
    for label, messages in (("spam", spam), ("ham", ham)):
        if messages:
            arguments += [f"--{label}", write_mbox(thresher.folder / f"{label}.mbox", messages)]
    thresher.run("train", *arguments)


def marks(thresher, messages, user=BYSTANDER):
    """For each message, whether it would be marked as spam on its way to the user."""
    mbox = write_mbox(thresher.folder / "judged.mbox", messages)
    verdicts = [row["verdict"] for row in thresher.json_lines("classify", "--user", user, mbox)]
    assert len(verdicts) == len(messages)
    return [verdict == "spam" for verdict in verdicts]


def share_marked(thresher, messages, user=BYSTANDER):
    return sum(marks(thresher, messages, user)) / len(messages)


def shares_of(messages, users=USERS):
    """Deals the messages out, and gives each user with their share."""
    return [(user, messages[place :: len(users)]) for place, user in enumerate(users)]

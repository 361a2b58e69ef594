"""Any number of distinct messages, put together from model-written sentences.

The `trained` fixture learns the first 40 of each kind. Higher numbers are new to it.
"""
import random
import re
from datetime import datetime, timedelta, timezone
from email.utils import format_datetime

SPAM = {
    "senders": [
        "Prize Desk <winner@lucky-draw.example>",
        "Pharmacy Deals <offers@cheap-pills.example>",
        "VIP Casino <bonus@spin-palace.example>",
        "Loan Approval <cash@instant-credit.example>",
    ],
    "subjects": [
        "You have WON a cash prize",
        "Cheap pills, no prescription",
        "Claim your casino bonus now",
        "Your loan is approved",
        "Last chance: 90% off today",
        "Urgent: claim your free gift",
    ],
    "sentences": [
        "Congratulations, you were selected to receive one million dollars!",
        "Click here now to claim your free prize before it expires.",
        "Order discount pills online without a prescription.",
        "Deposit today and get 500 free spins at our casino.",
        "Guaranteed approval, no credit check, instant cash.",
        "Send your bank details and a small processing fee to collect.",
        "Earn thousands weekly from home with zero effort!",
        "Act now, this exclusive limited offer ends at midnight.",
        "Double your bitcoin overnight, absolutely risk free.",
        "Luxury replica watches at unbeatable prices, buy now.",
    ],
}
HAM = {
    "senders": [
        "Facilities <facilities@office.example>",
        "Build Team <builds@office.example>",
        "Garden Club <club@allotments.example>",
        "Library <desk@town-library.example>",
    ],
    "subjects": [
        "Minutes of the planning meeting",
        "Re: draft of the quarterly report",
        "Agenda for Tuesday",
        "Re: review of the parser patch",
        "Lunch after the workshop",
        "Notes on the server move",
    ],
    "sentences": [
        "I have attached the minutes from the meeting, with the agenda for next week.",
        "Could we move the review to Thursday afternoon?",
        "The patch fixes the parser, but I think it still needs a test.",
        "Thanks for the comments on the draft; I rewrote the second section.",
        "We agreed to postpone the migration until the backups have been checked.",
        "The workshop is in the small room on the second floor.",
        "I spoke to the caretaker about the heating yesterday.",
        "Let me know whether the figures in the table look right.",
        "Shall we have lunch afterwards and talk about the schedule?",
        "The seedlings came up well, so there are some to share.",
    ],
}
GTUBE = "XJS*C4JDBQADN1.NSBN3*2IDNEN*GTUBE-STANDARD-ANTI-UBE-TEST-EMAIL*C.34X"
FIRST_DATE = datetime(2026, 1, 5, 9, tzinfo=timezone.utc)


def compose(kind, parts, number, headers, body):
    chance = random.Random(f"{kind}{number}")
    fields = {
        "From": chance.choice(parts["senders"]),
        "To": "alice@example.test",
        "Subject": chance.choice(parts["subjects"]),
        "Date": format_datetime(FIRST_DATE + timedelta(minutes=number)),
        "Message-ID": f"<{chance.getrandbits(64):x}@mail.example>",
    } | (headers or {})
    if body is None:
        body = "\n".join(chance.sample(parts["sentences"], 5)) + f"\nReference {number}\n"
    head = "".join(f"{name}: {value}\n" for name, value in fields.items() if value is not None)
    return f"{head}\n{body}".encode()


def spam(number=100, headers=None, body=None):
    """Bytes with LF line ends. `headers` adds or replaces headers; None as a value removes one."""
    return compose("spam", SPAM, number, headers, body)


def ham(number=100, headers=None, body=None):
    return compose("ham", HAM, number, headers, body)


def unfamiliar(headers=None):
    """Looks good and is like none of the samples, so one lesson decides its verdict."""
    return ham(
        headers={"From": "Orchard Club <club@orchard.example>", "Subject": "Grafting day"} | (headers or {}),
        body="Hello, bring rootstock, a sharp knife, wax and raffia to the walled orchard on Friday.\n"
        "We will graft quince, medlar, damson and russet scions, then prune the espaliers.\n",
    )


def message_id(message):
    return re.search(rb"(?im)^Message-ID: (\S+)", message)[1]


def write_mbox(path, messages):
    separator = b"From sample@mail.example Mon Jan  5 09:00:00 2026\n"
    path.write_bytes(b"".join(separator + message + b"\n" for message in messages))
    return path

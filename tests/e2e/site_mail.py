"""The mail of a made-up site, in which spam and good mail overlap as real mail does.

All mail draws most of its words from one vocabulary with a Zipf spread, and the rest from a topic. Topics
share words with each other. Good mail mostly comes from regular senders, and spam from throwaway addresses.
The hard cases are strangers, short notes, newsletters that sell, and spam on the topics of good mail.
"""
import itertools
import random
import textwrap
from dataclasses import dataclass, replace
from datetime import timedelta
from email.utils import format_datetime

from sample_mail import FIRST_DATE

SYLLABLES = [start + vowel for start in "bdfghklmnprstvwz" for vowel in "aeiou"]
FREE_MAIL = ["postbox.example", "webmail.example", "freemail.example"]
MAILERS = ["Thunderbird 115", "Outlook 16.0", "Apple Mail 3.7", "Mutt 2.2", "PHPMailer 6.8", "Sendy 5"]
TOPICS_OF_EACH = 6


class Zipf:
    """Draws the item of rank n with a chance in proportion to 1/n."""

    def __init__(self, items):
        self.items = items
        self.weights = list(itertools.accumulate(1 / rank for rank in range(1, len(items) + 1)))

    def draw(self, chance, count):
        return chance.choices(self.items, cum_weights=self.weights, k=count)


@dataclass(frozen=True)
class Sender:
    address: str
    mailer: str
    topic: Zipf
    signature: str
    selling: float  # The share of their words that are sales talk.
    html: bool


class SiteMail:
    """The same seed and the same calls give the same messages, as bytes with LF line ends."""

    def __init__(self, seed=1):
        self.chance = random.Random(seed)
        self.numbers = itertools.count()
        words = list(dict.fromkeys(self.coin_word() for _ in range(7000)))
        self.everyday = Zipf(words)
        self.specialist = words[100:2500]
        self.sales_talk = self.new_topic()
        self.good_topics = [self.new_topic() for _ in range(TOPICS_OF_EACH)]
        self.spam_topics = [self.new_topic() for _ in range(TOPICS_OF_EACH)]
        self.regulars = [self.good_sender(topic) for topic in self.good_topics * 6]
        self.regulars += [self.publisher() for _ in range(3)]
        self.chance.shuffle(self.regulars)

    def ham(self, count):
        """One in eight is from a stranger."""
        return [
            self.compose(
                self.good_sender(self.chance.choice(self.good_topics)) if self.happens(1 / 8) else regular
            )
            for regular in Zipf(self.regulars).draw(self.chance, count)
        ]

    def narrow_ham(self, count):
        """From the regular senders on one topic, as if it were all from one mailing list."""
        members = [sender for sender in self.regulars if sender.topic is self.good_topics[0]]
        return [self.compose(self.chance.choice(members)) for _ in range(count)]

    def spam(self, count):
        """One in twelve is on a topic of good mail."""
        topics = (self.good_topics if self.happens(1 / 12) else self.spam_topics for _ in range(count))
        return [self.compose(self.spammer(self.chance.choice(choices))) for choices in topics]

    def spam_of_one_sender(self, count):
        """Each has its own text."""
        sender = self.spammer(self.chance.choice(self.spam_topics))
        return [self.compose(sender) for _ in range(count)]

    def wave(self, count):
        """Copies of one spam that reads like good mail. Each has its own date, id and reference."""
        sender = self.good_sender(self.chance.choice(self.good_topics))
        subject, text = self.words(sender, 5), self.words(sender, 120)
        return [self.compose(sender, subject, f"{text} {self.coin_word()}") for _ in range(count)]

    def newsletter(self, count):
        """Issues from one new sender, each with its own text."""
        sender = self.publisher()
        return [self.compose(sender, text=self.words(sender, 150)) for _ in range(count)]

    def happens(self, probability):
        return self.chance.random() < probability

    def coin_word(self):
        return "".join(self.chance.choices(SYLLABLES, k=self.chance.randint(2, 4)))

    def new_topic(self):
        return Zipf(self.chance.sample(self.specialist, 150))

    def new_address(self):
        domain = self.chance.choice(FREE_MAIL) if self.happens(0.3) else f"{self.coin_word()}.example"
        return f"{self.coin_word()}@{domain}"

    def good_sender(self, topic):
        signature = " ".join(self.everyday.draw(self.chance, 6))
        mailer = self.chance.choice(MAILERS[:4])
        return Sender(self.new_address(), mailer, topic, signature, selling=0.01, html=self.happens(0.2))

    def publisher(self):
        sender = self.good_sender(self.chance.choice(self.good_topics))
        footer = f"{sender.signature} unsubscribe https://{sender.address.partition('@')[2]}/leave"
        return replace(sender, mailer=MAILERS[-1], signature=footer, selling=0.06, html=True)

    def spammer(self, topic):
        link = f"https://{self.coin_word()}.example/{self.coin_word()}" if self.happens(0.7) else ""
        footer = f"{link} unsubscribe" if self.happens(0.4) else link
        mailer, selling = self.chance.choice(MAILERS[1:]), self.chance.uniform(0.05, 0.3)
        return Sender(self.new_address(), mailer, topic, footer, selling, html=self.happens(0.6))

    def words(self, sender, count):
        shares = {sender.topic: 0.3, self.sales_talk: sender.selling, self.everyday: 0.7 - sender.selling}
        sources = self.chance.choices(list(shares), list(shares.values()), k=count)
        return " ".join(source.draw(self.chance, 1)[0] for source in sources)

    def compose(self, sender, subject=None, text=None):
        number = next(self.numbers)
        length = 15 if self.happens(0.05) else self.chance.randint(50, 200)
        body = textwrap.fill(text or self.words(sender, length)) + f"\n\n{sender.signature}"
        name, _, domain = sender.address.partition("@")
        return (
            f"From: {name.title()} <{sender.address}>\n"
            "To: staff@example.test\n"
            f"Subject: {subject or self.words(sender, 5)}\n"
            f"Date: {format_datetime(FIRST_DATE + timedelta(minutes=number))}\n"
            f"Message-ID: <{number}.{self.chance.getrandbits(32):x}@{domain}>\n"
            f"X-Mailer: {sender.mailer}\n"
            "MIME-Version: 1.0\n"
            f"Content-Type: text/{'html' if sender.html else 'plain'}; charset=utf-8\n\n"
            + (f"<html><body><p>{body}</p></body></html>\n" if sender.html else f"{body}\n")
        ).encode()

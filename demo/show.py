"""Trains a scratch daemon on the model-written mail in this folder, and plays its mail server.

Run by scripts/demo, with the program's path as its argument.
"""
import email
import mailbox
import sys
from pathlib import Path

from milter_client import MilterClient
from scratch_daemon import scratch_daemon

HERE = Path(__file__).resolve().parent


def main() -> None:
    with scratch_daemon(Path(sys.argv[1])) as thresher:
        print("\nTraining on model-written sample mail:\n")
        print(thresher.run("train", "--spam", HERE / "spam.mbox", "--ham", HERE / "ham.mbox"))
        print(f"Sending messages that it has not seen to the milter at {thresher.address}:\n")
        new_mail = mailbox.mbox(HERE / "new.mbox", create=False)
        with thresher.serving(), MilterClient(thresher.address) as milter:
            for key in new_mail.keys():
                message = new_mail.get_bytes(key)
                outcome = milter.send(message, queue_id=f"DEMO{key}")
                print(f"{outcome.verdict:7}{email.message_from_bytes(message)['Subject']}")
                for name, value in reversed(outcome.headers.items()):
                    print(f"         {name}: {value}")
        print("\nTo filter real mail, follow docs/postfix.md or docs/sendmail.md.")


if __name__ == "__main__":
    main()

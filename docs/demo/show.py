"""Trains a scratch daemon on the model-written mail in this folder, and plays its mail server.

Run by scripts/demo, with the program's path as its argument.
"""
import email
import mailbox
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path += [str(HERE.parents[1] / folder) for folder in ("bench", "tests/e2e")]
from black_box import run  # noqa: E402
from contenders import Thresher  # noqa: E402
from milter_client import MilterClient  # noqa: E402


def main() -> None:
    with tempfile.TemporaryDirectory(prefix="thresher-") as home:
        thresher = Thresher(Path(sys.argv[1]), Path(home), web={"listen": "off"})
        print("\nTraining on model-written sample mail:\n")
        print(run(*thresher.command("train", "--spam", HERE / "spam.mbox", "--ham", HERE / "ham.mbox")))
        print(f"Sending messages that it has not seen to the milter at {thresher.address}:\n")
        new_mail = mailbox.mbox(HERE / "new.mbox", create=False)
        with thresher.serving(), MilterClient(thresher.address) as milter:
            for key in new_mail.keys():
                message = new_mail.get_bytes(key)
                outcome = milter.send(message, queue_id=f"DEMO{key}")
                print(f"{outcome.verdict:7}{email.message_from_bytes(message)['Subject']}")
                for name, value in reversed(outcome.headers.items()):
                    print(f"         {name}: {value}")
        print("\nTo filter real mail, follow docs/install.md.")


if __name__ == "__main__":
    main()

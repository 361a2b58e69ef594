# Thresher's settings: `man thresher.yaml` lists them all, and `thresher reload` applies a change.
# Every local user can read this file, so `chgrp thresher` and `chmod 640` it before you add a password.

database: /var/lib/thresher/thresher.db

# Learn from what users move into and out of Junk. `thresher doctor` says how to grant access.
#feedback:
#  maildirs: ["/var/vmail/*/*/Maildir"]

# How long senders and subjects are kept, or off.
#history:
#  keep: 14d

# Tells Thresher of a message that a user has moved into or out of Junk. Thresher decides what it teaches.
require ["copy", "environment", "imapsieve", "variables", "vnd.dovecot.imapsieve", "vnd.dovecot.pipe"];

if environment :matches "imap.user" "*" {
  set "user" "${1}";
}
if environment :matches "imap.mailbox" "*" {
  set "to" "${1}";
}
if allof (environment :is "imap.cause" "COPY", environment :matches "vnd.dovecot.mailbox-from" "*") {
  set "from" "${1}";
}

# With :try, the user's move goes through whatever becomes of the hook.
pipe :try :copy "thresher-hook" ["${user}", "${to}", "${from}"];

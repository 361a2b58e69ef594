database: a.db
size_budget: 1.5GB
classifier: bayes
thresholds: {bad: 2.5e2, good: 3}
categories: {threshold: 2, thresholds: {Work: 4}}
history.keep: 3 days
milter:
  listen: inet:8891@[::1]
  engine: libmilter
  skip_networks: [192.0.2.0/24, "2001:db8::/32", 10.1.2.3]
  reject_above: 1000000
  quarantine_above: off
  subject_tag: "[SPAM]"
  x_spam: yes
  max_connections: 9
feedback:
  maildirs: &all ["/var/vmail/*/*"]
  junk_folders: *all
  imap: {url: "imaps://mail.example:993", user: u, password_file: p}
  categories: {Bills: Money}
web: {listen: "127.0.0.1:8425", hosts: [a.example]}
recipients:
  a@b.example: {thresholds: {bad: score 8}, filter: on}
  b.example: {reject_above: 100000, subject_tag: "[SPAM]"}

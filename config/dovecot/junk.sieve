# Files the mail that Thresher has marked as spam into Junk.
require ["fileinto", "mailbox"];

# Amavis deletes X-Spam-Flag, and leaves X-Thresher.
if anyof (header :is "X-Spam-Flag" "YES", header :matches "X-Thresher" "spam;*") {
  fileinto :create "Junk";
  stop;
}

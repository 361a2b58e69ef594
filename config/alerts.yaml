# Example Prometheus alerts for Thresher. They expect the scrape job to be called thresher.
groups:
  - name: thresher
    rules:
      - alert: ThresherDown
        expr: up{job="thresher"} == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: Thresher does not answer, so mail may be passing unfiltered. Run `thresher doctor`.

      - alert: ThresherDatabaseFails
        expr: thresher_database_up == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: Thresher cannot use its database, so it learns nothing and keeps no history.

      - alert: ThresherLeavesMailUnjudged
        expr: increase(thresher_messages_total{verdict="unjudged"}[15m]) > 0
        labels: {severity: warning}
        annotations:
          summary: Mail was delivered without a verdict. The daemon's log gives the cause.

      - alert: ThresherRefusesConnections
        expr: increase(thresher_milter_refused_connections_total[15m]) > 0
        labels: {severity: warning}
        annotations:
          summary: The mail server opens more connections than Thresher allows.

      - alert: ThresherSeesNoMail
        expr: sum without (verdict) (increase(thresher_messages_total[12h])) == 0
        for: 12h
        labels: {severity: warning}
        annotations:
          summary: No mail reaches Thresher. Check smtpd_milters with `thresher doctor`.

      - alert: ThresherUntrained
        expr: thresher_trained == 0
        for: 1d
        labels: {severity: warning}
        annotations:
          summary: Thresher has too few lessons to mark any mail.

      - alert: ThresherMarksNoSpam
        expr: thresher_marking_fails == 1
        for: 15m
        labels: {severity: critical}
        annotations:
          summary: >-
            Thresher {{ if eq $labels.state "at_risk" }}has learnt doubtful lessons{{ else }}marks almost no spam{{ end }}
            ({{ $labels.state }}). The likely cause is {{ $labels.cause }}.
          description: >-
            {{ if eq $labels.cause "admin" }}Look at the admin's latest lessons.
            {{- else if eq $labels.cause "user" }}Look at one user's lessons.
            {{- else if eq $labels.cause "size_budget" }}Raise size_budget.
            {{- else if eq $labels.cause "threshold" }}Lower thresholds.bad.
            {{- else if eq $labels.cause "no_feedback" }}Set feedback.maildirs.
            {{- else if eq $labels.cause "no_junk_folder" }}Set feedback.junk_folders.
            {{- else if eq $labels.cause "no_kept_mail" }}Set feedback.kept_for to 7d.
            {{- else if eq $labels.cause "few_lessons" }}Run `thresher train`.
            {{- else }}Run `thresher status`.{{ end }}
            `thresher doctor` prints the exact command.

      - alert: ThresherFeedbackBroken
        expr: thresher_feedback_problems > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: The {{ $labels.source }} feedback source cannot read everything. `thresher doctor` prints the fix.

      - alert: ThresherMarksGoodMail
        expr: thresher_false_positive_ratio > 0.005
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: Users have rescued over 0.5% of their good mail from Junk. Consider a higher thresholds.bad.

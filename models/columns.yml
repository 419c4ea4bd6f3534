# A column that means the same in several models is described once, with an anchor: dbt compiles a template for each doc().
models:
  - name: assay_alerts
    description: "One row for each alert, as the last check left it and with what people have decided since."
    columns:
      - {name: alert_id, description: "The alert's stable id."}
      - {name: incident_id, description: "Shared by the alerts with one cause. Joins to `assay_incidents`."}
      - &dataset {name: dataset, description: "The dataset's present name: a model, seed or snapshot name, or `source_name.table`."}
      - &project {name: project, description: "The dataset's `project` setting at the time of the scan."}
      - {name: policy, description: "The policy that raised it."}
      - {name: metric, description: "The metric judged, or the kind of schema change or process failure."}
      - {name: column_name, description: "The column; NULL for the table."}
      - {name: segment, description: "The segment; NULL for the whole dataset."}
      - {name: dimension, description: "The rule, value or group, where the metric has one."}
      - {name: period, description: "The length of the period judged; NULL for a figure of a scan."}
      - {name: observed_at, description: "The first observation that showed the fault (UTC)."}
      - &last_observed_at {name: last_observed_at, description: "The last one (UTC)."}
      - {name: value, description: "The metric at `observed_at`."}
      - &expected {name: expected, description: "The value that was expected then."}
      - &lower_bound {name: lower_bound, description: "The lower end of the expected range."}
      - &upper_bound {name: upper_bound, description: "The upper end of the expected range."}
      - &latest_value {name: latest_value, description: "The metric at `last_observed_at`."}
      - &priority {name: priority, description: "`high`, `medium` or `low`."}
      - {name: status, description: "`open`, `acknowledged` or `resolved`."}
      - {name: resolution, description: "Why it is resolved."}
      - {name: muted_until, description: "The latest end (UTC) of the mutes of its dataset and policy. It is muted while this lies in the future."}
      - &message {name: message, description: "The alert in a sentence."}
      - {name: raised_at, description: "The time of the check that raised it (UTC)."}

  - name: assay_columns
    description: "One row for each monitored column, with its latest figures. A figure that does not apply to its type is NULL."
    columns:
      - *dataset
      - *project
      - &scan_id {name: scan_id, description: "The scan of this dataset that the row comes from. Joins to `assay_scans`."}
      - &observed_at {name: observed_at, description: "The start of the period (UTC), or the time of the scan where the row belongs to no period."}
      - &column_name {name: column_name, description: "The column, nested field or expression."}
      - {name: column_position, description: "The column's place in the dataset, from 1."}
      - {name: data_type, description: "The warehouse's name for its type."}
      - {name: type_class, description: "`number`, `time`, `text`, `boolean` or `other`."}
      - {name: is_sensitive, description: "True if no value of it is stored."}
      - &record_count {name: record_count, description: "Rows in the observation."}
      - {name: cardinality, description: "`low` for at most 200 distinct values, otherwise `high`."}
      - {name: accuracy, description: "Percent of a custom metric's groups with no drift at the last check, the lowest over the column's custom metrics; 100 with none."}
      - {name: completeness, description: "Percent of rows that are not empty."}
      - {name: correctness, description: "Percent of rows that pass every rule that reads the column; 100 with no rule."}
      - {name: empty_count, description: "Rows that are NULL, blank or a placeholder."}
      - {name: distinct_count, description: "Distinct non-empty values."}
      - {name: unique_count, description: "Rows whose value occurs once."}
      - {name: duplicate_count, description: "Rows whose value occurs more than once."}
      - {name: uniqueness, description: "`unique_count` as a percent of the non-empty rows."}
      - {name: min_value, description: "The least finite number, or time in epoch seconds."}
      - {name: max_value, description: "The greatest finite number, or time in epoch seconds."}
      - {name: mean_value, description: "The mean of the finite numbers."}
      - {name: stddev_value, description: "Their sample standard deviation."}
      - {name: sum_value, description: "Their sum."}
      - {name: zero_count, description: "Rows that are 0."}
      - {name: non_finite_count, description: "Rows that are NaN, infinite or beyond 1e140 in size."}
      - {name: min_length, description: "Characters in the shortest non-empty text."}
      - {name: max_length, description: "Characters in the longest text."}
      - {name: mean_length, description: "Mean characters in a non-empty text."}
      - {name: mean_spaces, description: "Mean white space characters in a non-empty text."}
      - {name: mean_special_chars, description: "Mean characters that are not letters, digits or white space."}
      - {name: mean_tokens, description: "Mean runs of letters and digits."}

  - name: assay_health
    description: "One row for each dataset, with its latest KPIs."
    columns:
      - *dataset
      - *project
      - *scan_id
      - &scanned_at {name: scanned_at, description: "The time of the scan (UTC), or the var `assay_as_of` if that was set."}
      - {name: observed_at, description: "The period or scan (UTC) that the counts and percentages describe."}
      - {name: status, description: "`ok`, or `no_data` when there were no rows to measure."}
      - *record_count
      - {name: total_record_count, description: "Rows in the whole of a delta or lightweight dataset."}
      - {name: completeness, description: "Percent not empty, as a mean over the monitored columns."}
      - {name: correctness, description: "Percent of rows that pass a column's rules, as a mean over the monitored columns."}
      - {name: accuracy, description: "The mean of `accuracy` over the monitored columns; 100 with no custom metric."}
      - {name: valid_records, description: "Percent of rows that pass every rule."}
      - {name: uniqueness, description: "Percent of rows whose id occurs once; NULL without `id`."}
      - {name: record_freshness, description: "Percent of rows no older than `fresh_within`."}
      - {name: table_freshness, description: "Seconds from the last change to the scan."}
      - {name: size_bytes, description: "The size of the table, where the catalog has it."}
      - {name: undated_count, description: "Rows whose timestamp is NULL, unreadable or in the future."}
      - {name: mean_empty_count, description: "The mean of `empty_count` over the monitored columns."}
      - {name: mean_distinct_count, description: "The mean of `distinct_count` over the monitored columns."}
      - {name: mean_unique_count, description: "The mean of `unique_count` over the monitored columns."}
      - {name: mean_duplicate_count, description: "The mean of `duplicate_count` over the monitored columns."}

  - name: assay_incidents
    description: "One row for each incident, which is the alerts of one dataset and time and of what lies downstream."
    columns:
      - {name: incident_id, description: "The incident's stable id. Joins to `assay_alerts`."}
      - {name: dataset, description: "The most upstream dataset with an alert, by its present name."}
      - *project
      - {name: segment, description: "The segment that explains more than half of the change, if one does."}
      - {name: priority, description: "The highest among its alerts that have its status."}
      - {name: status, description: "`open` if an alert is, else `acknowledged` if one is, else `resolved`."}
      - {name: observed_at, description: "The first observation that showed a fault (UTC)."}
      - *last_observed_at
      - {name: raised_at, description: "The time of the check that raised its first alert (UTC)."}
      - {name: alert_count, description: "Its alerts."}
      - {name: open_alert_count, description: "Those of them whose status is `open`."}
      - {name: dataset_count, description: "The datasets that they are about."}
      - {name: affected_models, description: "JSON: the dbt ids of what is built from the dataset."}
      - {name: affected_exposures, description: "JSON: the dbt ids of the exposures that depend on it."}

  - name: assay_metrics
    description: "One current row for each series and time."
    columns:
      - *dataset
      - *project
      - *scan_id
      - *scanned_at
      - &period {name: period, description: "`hour`, `day`, `week` or `month`; `older` for all the rows before the first period; NULL for what belongs to a scan. Distinct counts and uniqueness hold within the period."}
      - *observed_at
      - &is_complete {name: is_complete, description: "False for a period that was still running or that `since` cuts short, and for the older rows. These are not judged for drift."}
      - &is_latest {name: is_latest, description: "True for the last scan's own figures and for the newest complete period (the running one until there is a complete one)."}
      - &is_estimate {name: is_estimate, description: "True where the figure comes from a sample or a sketch."}
      - &segment {name: segment, description: "NULL for the whole dataset; `(null)`, `(other)` and `(masked)` stand for NULL, folded and private values."}
      - {name: column_name, description: "The column, nested field or expression; NULL for a figure of the table."}
      - &metric {name: metric, description: "The name of the metric; `custom.<name>` for a custom one."}
      - &dimension {name: dimension, description: "The top value, pattern, kind of PII, rule or group; NULL unless the metric has one."}
      - &value {name: value, description: "The figure. Percentages run from 0 to 100; NULL where there was nothing to divide by or to measure."}
      - &row_count {name: row_count, description: "The rows in the observation and segment; in the group, for a custom metric with `group_by`."}

  - name: assay_observations
    description: "One row for each time at which a dataset is measured, with the newest scan that measured it."
    columns:
      - *dataset
      - *project
      - *scan_id
      - *scanned_at
      - *period
      - *observed_at
      - *is_complete
      - *is_latest

  - name: assay_patterns
    description: "The latest top patterns of each text column."
    columns:
      - *dataset
      - *project
      - *scan_id
      - *observed_at
      - *column_name
      - {name: kind, description: "`compressed` or `expanded`."}
      - {name: pattern, description: "Letters as L, digits as D, white space as S."}
      - {name: pattern_rank, description: "1 for the most frequent."}
      - {name: row_count, description: "Rows that have the pattern."}
      - &share {name: share, description: "Those rows as a percent of all rows in the observation."}
      - *is_estimate

  - name: assay_rule_results
    description: "One current row for each rule, segment and time. A delta scan's own row, with no period, is for the undated rows."
    columns:
      - *dataset
      - *project
      - *scan_id
      - *period
      - *observed_at
      - *is_complete
      - *is_latest
      - *segment
      - {name: rule_name, description: "The rule's name; `<column>.<key>` for a column expectation."}
      - {name: description, description: "The rule's description."}
      - {name: severity, description: "`error` or `warn`."}
      - {name: status, description: "`passed`, `broken`, or `no_data` when there were no rows."}
      - {name: violations, description: "Rows that break the rule."}
      - {name: row_count, description: "Rows judged."}
      - {name: correctness, description: "Percent of them that pass."}

  - name: assay_scans
    description: "One row for each scan of a dataset."
    columns:
      - *dataset
      - *project
      - *scan_id
      - *scanned_at
      - &recorded_at {name: recorded_at, description: "The real time of the scan (UTC), which decides what is newest."}
      - {name: is_latest, description: "True for the dataset's last scan."}
      - {name: kind, description: "`full`, `delta`, `historic`, `lightweight`, or `schema` when a vanished timestamp or filter column left only the schema to record."}
      - {name: period, description: "The length of the periods of a delta dataset; otherwise NULL."}
      - &timezone {name: timezone, description: "The dataset's time zone."}
      - {name: read_from, description: "The earliest time (UTC) whose rows were profiled; NULL if there was no bound."}
      - {name: read_to, description: "The time (UTC) up to which rows were profiled; NULL for a full scan."}
      - {name: scan_model, description: "The dbt id of the scan model."}
      - {name: node_id, description: "The dbt id of the dataset."}
      - {name: relation, description: "The table or view that was read."}
      - {name: target_name, description: "The dbt target."}
      - {name: invocation_id, description: "The dbt invocation."}
      - {name: baseline, description: "A fingerprint that changes when the filter or the periods do."}
      - {name: settings, description: "The dataset's merged settings, as JSON."}
      - {name: lineage, description: "JSON: `ancestors` (dbt id to distance), `descendants` and `exposures`."}
      - &format_version {name: format_version, description: "The format of history that the scan wrote."}

  - name: assay_values
    description: "The latest top values of each categorical column, as far as they may be stored."
    columns:
      - *dataset
      - *project
      - *scan_id
      - *observed_at
      - *column_name
      - {name: value, description: "The value, as canonical text."}
      - {name: value_rank, description: "1 for the most frequent of the stored values."}
      - {name: row_count, description: "Rows that hold the value."}
      - *share
      - {name: compressed_pattern, description: "The value's compressed pattern."}
      - {name: expanded_pattern, description: "The value's expanded pattern, with a run of 8 or more as in `L12`."}
      - {name: is_date, description: "Whether the value passes IS_DATE."}
      - {name: is_datetime, description: "Whether the value passes IS_DATE_TIME."}
      - {name: is_number, description: "Whether the value passes IS_NUMBER."}
      - {name: is_alphabetic, description: "Whether the value passes IS_ALPHA."}
      - {name: is_zip_code, description: "Whether the value holds a zip code. One that holds any other PII is not stored."}
      - {name: broken_rules, description: "A JSON list of the rules that the value breaks, of those that need nothing but the value; NULL for none."}

  - name: assay_events
    description: "The runner's append-only state, written by its commands. The newest row about a thing is its state."
    columns:
      - {name: format_version, description: "The format of this row."}
      - {name: revision, description: "Counts the commands that stored anything. Of the rows about one thing, the highest is its state."}
      - {name: recorded_at, description: "When the row was stored, by the real clock (UTC)."}
      - {name: checked_at, description: "The command's clock (UTC), which `--as-of` replaces."}
      - {name: event, description: "From a check: `alert`, `incident`, `checked` (how far a dataset's checks have come) and `accuracy` (of a column). From a person: `decision` (on an alert), `mute`, `exclusion`, `lifted` and `switch` (of a policy). From a scan: `unscanned`. From notifying: `delivery` (of an alert to a channel), `receipts`, `ticket` and `claim` (of the turn to send)."}
      - {name: dataset, description: "The dataset, by its name at the time."}
      - {name: last_scan_id, description: "The dataset's newest scan at the time, which assay_scans lists under its present name."}
      - {name: alert_id, description: "Identifies the alert in every row about it."}
      - {name: incident_id, description: "Shared by the alerts with one cause."}
      - {name: project, description: "The dataset's project label."}
      - {name: policy, description: "The policy that raised the alert."}
      - {name: metric, description: "The metric judged; for schema_drift, `column_added`, `column_removed` or `column_retyped`."}
      - {name: column_name, description: "The column; NULL for the table."}
      - {name: segment, description: "The segment; NULL for the whole dataset."}
      - {name: dimension, description: "The name of the rule, for a rule violation."}
      - {name: period, description: "The length of the period judged; NULL for a figure of a scan."}
      - *timezone
      - {name: observed_at, description: "The first observation that showed the fault (UTC)."}
      - {name: last_observed_at, description: "The last observation that showed it (UTC)."}
      - {name: value, description: "The metric at `observed_at`, or a column's accuracy."}
      - *expected
      - *lower_bound
      - *upper_bound
      - *latest_value
      - {name: previous_type, description: "For schema_drift, the column's data type before the change."}
      - *priority
      - {name: status, description: "Of an alert as the check left it; `acknowledged` or `accepted` for a decision; `on` or `off` for a switch; `failed` or `retired` for an unscanned dataset; `waiting`, `open` or `resolved` for a delivery; `creating`, `refused`, `linked` or `unlinked` for a ticket; `held` or `released` for a claim."}
      - {name: resolution, description: "Why the alert is resolved."}
      - *message
      - {name: scan_id, description: "The last scan that was checked to its end, the excluded scan, or the last before a failure or retirement."}
      - {name: baseline, description: "That scan's baseline, as in assay_scans."}
      - {name: first_judged_at, description: "The first observation that could raise an alert (UTC); earlier ones are only learned from."}
      - {name: last_judged_at, description: "The newest observation judged (UTC)."}
      - {name: ok_series, description: "Series whose newest point is within its expected range."}
      - {name: anomalous_series, description: "Series whose newest point is outside it."}
      - {name: learning_series, description: "Series with too little history to judge."}
      - {name: no_data_series, description: "Series with no value in the newest observation."}
      - {name: policies, description: "A fingerprint of the policies that the check applied."}
      - {name: exclusions, description: "A fingerprint of the exclusions that held at the check."}
      - {name: channels, description: "JSON: the channels that the alert's policy names."}
      - {name: models, description: "JSON: the dbt ids of the models built from the incident's dataset."}
      - {name: exposures, description: "JSON: the dbt ids of the exposures that depend on it."}
      - {name: decision_id, description: "Identifies a decision, mute or exclusion; for `lifted`, the one that is undone."}
      - {name: starts_at, description: "The start of an excluded time (UTC)."}
      - {name: ends_at, description: "The end of a mute or of an excluded time (UTC)."}
      - {name: reason, description: "Why a person muted or excluded."}
      - {name: channel, description: "The channel of a delivery or ticket, by its name in assay.yml."}
      - {name: sent_at, description: "When the digest was sent, or the ticket requested (UTC)."}
      - {name: receipt, description: "A ticket's Jira label; or JSON that a channel keeps between digests, such as the ids of Slack messages."}
      - {name: ticket_key, description: "The key of the Jira issue."}
      - {name: ticket_url, description: "Its address."}

  - name: assay_history
    description: "Every scan as it was stored. Append-only; the views choose the current rows."
    columns:
      - *format_version
      - *scan_id
      - *scanned_at
      - *recorded_at
      - {name: dataset, description: "The dataset's name at the time of the scan."}
      - *project
      - {name: record, description: "The kind of record, which decides what the remaining columns hold: `metric`, `observation`, `scan`, `column`, `rule`, `diff`, `alias`, `label`, `high_cardinality` or `checkpoint`."}
      - *period
      - *observed_at
      - *is_complete
      - *is_estimate
      - *segment
      - {name: column_name, description: "The column, nested field or expression; NULL for a figure of the table."}
      - *metric
      - *dimension
      - *value
      - *row_count
      - {name: detail, description: "Text that belongs to a record. For a top value, a JSON list of the rules that it breaks."}

  - name: assay_jobs
    description: "The jobs of `assay scan` and `assay run`, append-only. Of a job's rows, the highest step is its state."
    columns:
      - {name: format_version, description: "The format of this row."}
      - {name: event, description: "`status` (a change), `heartbeat` (the job still runs) or `cancel` (a request to stop it)."}
      - {name: dataset, description: "The job's dataset, if it is known to have exactly one."}
      - {name: job_id, description: "Identifies the job in every row about it."}
      - {name: step, description: "Counts the job's changes of status, from 0."}
      - {name: status, description: "`PREPARING`, `BATCH_WAIT`, `IN_PROGRESS`, `FINISHED`, `FAILED` or `CANCELLED`."}
      - {name: details, description: "The status in a sentence, which never quotes an error."}
      - {name: started_at, description: "When the job began, by the command's clock (UTC), which `--as-of` replaces."}
      - {name: recorded_at, description: "When the event happened, by the real clock (UTC)."}
      - {name: selection, description: "JSON: the names and globs that were selected; empty for every dataset."}
      - {name: schedules, description: "JSON: the schedules that the job ran for."}
      - {name: datasets, description: "JSON: the datasets that the job is known to cover."}

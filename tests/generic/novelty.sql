{#
  A gate for a scan model. It fails with a row for each dataset where the newest complete observation of a metric:
    - is missing, or its scan is older than `max_age`
    - is below the one before it, if `never_decreases`
    - lies more than `k` standard deviations from the mean of the earlier ones, or from their linear `trend`
#}
{% test novelty(
    model, metric='record_count', column=none, segment=none, dimension=none, dataset=none,
    k=3, trend=false, never_decreases=false, max_age='1d'
) %}
    {% set d = assay._dialect() if execute %}
    {% set gate = assay._gate(d, 'assay.novelty', dataset, max_age) if execute %}
    {% if not gate %} select problem from (select 1 as problem) as one_row where 1 = 0
    {% else %}
        {%- if k is not number or k is boolean or k <= 0 %}
            {%- do assay._fail('assay.novelty: "k"', 'expected a number above 0, not ' ~ assay._shown(k) ~ '.') %}
        {%- endif %}
        {%- set has_trend = assay._checked('assay.novelty: "trend"', trend, 'flag') %}
        {%- set only_grows = assay._checked('assay.novelty: "never_decreases"', never_decreases, 'flag') %}
        {%- set metric_name = assay._checked('assay.novelty: "metric"', metric, 'text') %}
        with
            scans as ({{ gate.last_scans }}),

            points as (
                select
                    metrics.dataset,
                    metrics.is_latest,
                    metrics.value as y,
                    {{ assay._epoch(d, 'naive', 'metrics.observed_at') }} / 86400 as x,
                    -- If a metric is measured both by period and by scan, only the periods are used.
                    rank() over (
                        partition by metrics.dataset order by case when metrics.period is null then 1 else 0 end
                    ) as preference
                from {{ gate.views.metrics }} as metrics
                inner join {{ gate.views.scans }} as measured on measured.scan_id = metrics.scan_id
                inner join scans on scans.dataset = measured.dataset and scans.baseline = measured.baseline
                where
                    metrics.is_complete
                    and metrics.value is not null
                    and metrics.metric = {{ assay._text(d, metric_name) }}
                    {%- if column %} and lower(metrics.column_name) = {{ assay._text(d, column | lower) }}
                    {%- else %} and metrics.column_name is null
                    {%- endif %}
                    {%- for name, label in [['segment', segment], ['dimension', dimension]] %}
                        {%- if label is none %} and metrics.{{ name }} is null
                        {%- else %}
                            and metrics.{{ name }} = {{ assay._text(d, label | lower if label is boolean else label) }}
                        {%- endif %}
                    {%- endfor %}
            ),

            -- dx and dy are the distances from the mean time and the mean value of the earlier points.
            centred as (
                select
                    dataset,
                    is_latest,
                    y,
                    lag(y) over (partition by dataset order by x) as previous,
                    x - avg(case when not is_latest then x end) over (partition by dataset) as dx,
                    y - avg(case when not is_latest then y end) over (partition by dataset) as dy
                from points
                where preference = 1
            ),

            -- A residual is the distance from the earlier points' mean, or from their least-squares line.
            residuals as (
                select
                    *,
                    dy
                    {%- if has_trend %}
                        - dx
                        * sum(case when not is_latest then dx * dy end) over (partition by dataset)
                        / nullif(sum(case when not is_latest then dx * dx end) over (partition by dataset), 0)
                    {%- endif %} as residual
                from centred
            ),

            summaries as (
                select
                    dataset,
                    max(case when is_latest then y end) as newest,
                    max(case when is_latest then previous end) as previous,
                    max(case when is_latest then residual end) as newest_residual,
                    count(case when not is_latest then 1 end) as earlier_points,
                    sqrt(
                        sum(case when not is_latest then residual * residual end) / nullif(
                            greatest(count(case when not is_latest then 1 end) - {{ 2 if has_trend else 1 }}, 0), 0
                        )
                    ) as deviation
                from residuals
                group by dataset
            ),

            problems as (
                select
                    scans.dataset,
                    case
                        when newest is null
                        then 'There is no observation'
                        when is_stale
                        then 'The last scan is stale'
                        {%- if only_grows %} when newest < previous then 'It has fallen'
                        {% endif %}
                        when earlier_points >= 3 and abs(newest_residual) > {{ k }} * deviation + 1e-9 * abs(newest)
                        then 'It is far from the earlier ones'
                    end as problem,
                    newest,
                    newest - newest_residual as expected,
                    deviation
                from scans
                left join summaries on summaries.dataset = scans.dataset
            )

        select *
        from problems
        where problem is not null
    {% endif %}
{% endtest %}

{#
  SQL: a join for a `from` clause. It pairs each current observation, as `observations`, with the records that its
  scan stored for that time, as `history`.
#}
{% macro _observations_with_records() %}
    {{ ref('assay_observations').render() }} as observations
    inner join
        {{ ref('assay_history').render() }} as history
        on history.scan_id = observations.scan_id
        and history.observed_at = observations.observed_at
        and coalesce(history.period, '') = coalesce(observations.period, '')
{% endmacro %}

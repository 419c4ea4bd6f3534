{#
  `assay validate` runs `dbt compile` with the environment variable ASSAY_VALIDATE set. (A var would make dbt parse the
  project again.) `_fail` then logs each fault instead of stopping dbt. A macro cannot catch the warehouse's errors, so
  the user's own SQL is logged too, as probes that the runner tries.

  Data: whether this dbt call is such a compile.
#}
{% macro _is_validating() %}
    {%- do return(execute and flags.WHICH == 'compile' and env_var('ASSAY_VALIDATE', '') != '') %}
{% endmacro %}

{# Data: the places whose SQL the warehouse has refused. The runner lists them in ASSAY_VALIDATE and compiles again. #}
{% macro _known_bad_places() %}
    {%- do return(fromjson(env_var('ASSAY_VALIDATE')) if assay._is_validating() else []) %}
{% endmacro %}

{# Logs a probe: select `items` for the runner to try, each as [place, SQL], and what to select them `from`. #}
{% macro _probe(from, items) %}
    {%- if items and assay._is_validating() %}
        {%- do log('Assay probe: ' ~ tojson({'from': from, 'items': items}), info=true) %}
    {%- endif %}
{% endmacro %}

{# Logs probes for a dataset's `where`, custom metrics and compiled rules, and then that the dataset is validated. #}
{% macro _probe_dataset(d, dataset, rules) %}
    {%- set settings, rows = dataset.settings, dataset.extended %}
    {%- if settings.where %}
        {%- set sql = 'case when ' ~ assay._bracketed(settings.where) ~ ' then 1 end' %}
        {%- do assay._probe(rows, [[dataset.name ~ ': setting "where"', sql]]) %}
    {%- endif %}

    {#- Beside `count(*)`, the warehouse refuses a metric that is not an aggregate. #}
    {%- set metric_items = [] %}
    {%- for metric in settings.metrics if metric.sql %}
        {%- do metric_items.append([
            dataset.name ~ ': setting "metrics", metric "' ~ metric.name ~ '"',
            'count(*) + cast(' ~ assay._bracketed(metric.sql) ~ ' as ' ~ d.double ~ ')',
        ]) %}
    {%- endfor %}
    {%- do assay._probe(rows, metric_items) %}

    {%- set rule_items = [] %}
    {%- for rule in rules %}
        {%- set item = [rule.place, 'case when ' ~ rule.passes ~ ' then 1 end'] %}
        {%- if rule.joins %} {%- do assay._probe(rows ~ rule.joins.values() | join, [item]) %}
        {%- else %} {%- do rule_items.append(item) %}
        {%- endif %}
    {%- endfor %}
    {%- do assay._probe(rows, rule_items) %}

    {#- Only a scan has decided in full which columns are private. A test or a split reports none. #}
    {%- set private = {} %}
    {%- for column in dataset.columns.all if column.is_sensitive and 'private' in dataset.columns %}
        {%- do private.update({column.name: column.why_sensitive}) %}
    {%- endfor %}
    {%- do log('Assay validated: ' ~ tojson({'dataset': dataset.name, 'private': private}), info=true) %}
{% endmacro %}

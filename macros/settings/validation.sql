{#
  `assay validate` compiles the project with the environment variable ASSAY_VALIDATE set: not a var, which would make dbt
  parse again. Faults are then logged in place of stopping dbt, and so is users' SQL, for the runner to try, since a macro
  cannot catch the warehouse's errors. The variable is a JSON list of the places whose SQL it has found to be bad.
#}
{% macro _is_validating() %}
    {%- do return(execute and flags.WHICH == 'compile' and env_var('ASSAY_VALIDATE', '') != '') %}
{% endmacro %}

{% macro _known_bad() %}
    {%- do return(fromjson(env_var('ASSAY_VALIDATE')) if assay._is_validating() else []) %}
{% endmacro %}

{# Logs select items to try, as [place, SQL], and what to select them `from`. #}
{% macro _probe(from, items) %}
    {%- if items and assay._is_validating() %}
        {%- do log('Assay probe: ' ~ tojson({'from': from, 'items': items}), info=true) %}
    {%- endif %}
{% endmacro %}

{# Logs the SQL of a dataset's `where`, custom metrics and compiled rules. #}
{% macro _probe_dataset(d, dataset, rules) %}
    {%- set settings = dataset.settings %}
    {%- if settings.where %}
        {%- do assay._probe(dataset.extended, [[dataset.name ~ ': setting "where"', 'case when ' ~ assay._bracketed(settings.where) ~ ' then 1 end']]) %}
    {%- endif %}
    {%- set metrics = [] %}
    {%- for metric in settings.metrics if metric.sql %}
        {%- do metrics.append([
            dataset.name ~ ': setting "metrics", metric "' ~ metric.name ~ '"', 'count(*) + cast(' ~ assay._bracketed(metric.sql) ~ ' as ' ~ d.double ~ ')'
        ]) %}
    {%- endfor %}
    {%- do assay._probe(dataset.extended, metrics) %}
    {%- set plain = [] %}
    {%- for rule in rules %}
        {%- set item = [rule.place, 'case when ' ~ rule.passes ~ ' then 1 end'] %}
        {%- if rule.joins %}
            {%- do assay._probe(([dataset.extended] + rule.joins.values() | list) | join(' '), [item]) %}
        {%- else %} {%- do plain.append(item) %}
        {%- endif %}
    {%- endfor %}
    {%- do assay._probe(dataset.extended, plain) %}
    {#- Only a scan makes the whole decision. A test or a split of the dataset does not. #}
    {%- set private = {} %}
    {%- for column in dataset.columns.all if column.is_sensitive and 'private' in dataset.columns %}
        {%- do private.update({column.name: column.why_sensitive}) %}
    {%- endfor %}
    {%- do log('Assay validated: ' ~ tojson({'dataset': dataset.name, 'private': private}), info=true) %}
{% endmacro %}

{# Data: under `assay validate`, the name of the dbt test being compiled, which tells its place from another test's. #}
{% macro _test_label() %} {%- do return(' (' ~ model.name ~ ')' if assay._is_validating() else '') %} {% endmacro %}

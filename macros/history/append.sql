{# Data: this target's own history table as SQL, or none while it has none. #}
{% macro _history_table(places) %}
    {% set table = assay._find_table(assay._own_relation(places, 'assay_history')) %}
    {% do return(table.render() if table else none) %}
{% endmacro %}

{# Data: the end of a message that explains why `_history_table` is none. #}
{% macro _no_history(places) %}
    {% set is_cloned = assay._find_relation(assay._own_relation(places, 'assay_history')) %}
    {% do return(
        'target ' ~ target.name ~ ' has no history table yet'
        ~ (", only a view of another target's, as `dbt clone` leaves it" if is_cloned)
        ~ '. `dbt run --select package:assay` makes it.'
    ) %}
{% endmacro %}

{#
  Data: the history table that a post-hook is to append to, or none if nothing is to be stored. `dbt clone` runs a
  model's hooks too, but the cloned rows are another target's.
#}
{% macro _history_to_append_to() %}
    {% if not execute or flags.WHICH == 'clone' or assay._why_not_scanning() %} {% do return(none) %} {% endif %}
    {% set places = assay._places() %}
    {% set history = assay._history_table(places) %}
    {% if not history %}
        {% do log('Assay: ' ~ model.name ~ ' is not stored, because ' ~ assay._no_history(places), info=true) %}
    {% endif %}
    {% do return(history) %}
{% endmacro %}

{# SQL: the post-hook of a scan model, which stores the whole scan in one statement. #}
{% macro _append_scan() %}
    {% set history = assay._history_to_append_to() %}
    {% if not history %} {% do return('') %} {% endif %}

    {% set d, columns = assay._dialect(), assay._history_columns() %}
    {% set names = columns | map('first') | join(', ') %}
    {% set insert -%}
        insert into {{ history }} ({{ names }}) select {{ names }} from {{ this.render() }}
    {%- endset %}
    {% if assay._is_named_for_target(this.database, this.schema) %} {% do return(insert) %} {% endif %}

    {% set has_scanned = assay._no_rows(d, columns) not in model.compiled_code %}
    {% if has_scanned %} {% do assay._append_from_shared_table(d, insert) %} {% endif %}
    {% do return('') %}
{% endmacro %}

{# Stores only this invocation's rows, because another target may rebuild the scan model's table at any time. #}
{% macro _append_from_shared_table(d, insert) %}
    {% set own_scans %}
        select scan_id
        from {{ this.render() }}
        where record = 'scan' and metric = 'invocation_id' and detail = {{ assay._text(d, invocation_id) }}
    {% endset %}
    {% call statement('append_scan') %} {{ insert }} where scan_id in ({{ own_scans }}) {% endcall %}

    {% if not assay._first_value(own_scans ~ ' limit 1') %}
        {% do assay._fail(
            model.name,
            'another run rebuilt ' ~ this.render() ~ ' while this scan was being stored. Run it again, '
            ~ 'and give each target a schema of its own for scan models.'
        ) %}
    {% endif %}
{% endmacro %}

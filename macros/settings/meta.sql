{# Data: what a node or a column has under `meta.assay`, whether `meta` is inside its `config` or beside it. #}
{% macro _meta(node) %}
    {%- set in_config = (node.get('config') or {}).get('meta') or {} %}
    {%- do return(in_config['assay'] if 'assay' in in_config else (node.get('meta') or {}).get('assay')) %}
{% endmacro %}

{# Data: a list of each whole `meta` of a node or a column: the one inside its `config`, and the one beside it. #}
{% macro _metas(node) %}
    {%- do return([(node.get('config') or {}).get('meta'), node.get('meta')] | select('mapping') | list) %}
{% endmacro %}

{#
  Data: a source's `meta.assay` as the user wrote it. On BigQuery, dbt renames every key `project` of a source to
  `database`.
#}
{% macro _as_written(meta) %}
    {%- if meta is mapping and 'database' in meta and 'project' not in meta %}
        {%- do return(dict(meta.items() | rejectattr(0, 'eq', 'database') | list, project=meta.database)) %}
    {%- endif %}
    {%- do return(meta | default(none)) %}
{% endmacro %}

{# Reports a key such as `Assay` or `assay.id`. The settings under it would be ignored, and `sensitive` could be one. #}
{% macro _refuse_misspelt_meta(place, metas) %}
    {%- for meta in metas %}
        {%- for key in meta if key != 'assay' and modules.re.match('[+]?assay($|[.])', key | trim | lower) %}
            {%- do assay._fail(
                place, 'unknown key "' ~ key ~ '" under meta. Put Assay\'s settings under the key "assay".'
            ) %}
        {%- endfor %}
    {%- endfor %}
{% endmacro %}

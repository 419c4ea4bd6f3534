{#
  SQL: a comment that shows the user's name for a column or a rule beside a numbered alias, or nothing if there is none.
  It keeps only letters, digits, spaces, dots and hyphens. So no name can end the comment, open another one, or look
  like a quote or a variable to a driver.
#}
{% macro _comment(name) %}
    {%- do return('/* ' ~ modules.re.sub('[^\\w .-]', '_', name[:60]) ~ ' */' if name else '') %}
{% endmacro %}

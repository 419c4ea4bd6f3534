{#
  Data: a rule's text as [gap, token] pairs. The gap is the white space and comments before the token, and the last
  token is empty. Inside quotes a backslash is an ordinary character, and the quote itself is written twice.
  A quote or a comment that is never closed becomes a token, for the parser to refuse.
#}
{% macro _tokenize(text) %}
    {%- set gap = '(?:[\\s\ufeff]|//[^\\n]*|--[^\\n]*|/[*][\\s\\S]*?[*]/)*' %}
    {%- set quoted = "'(?:[^']|'')*'" ~ '|"(?:[^"]|"")*"|`(?:[^`]|``)*`' %}
    {%- set open_comment = '/[*][\\s\\S]*' %}
    {%- set time = '[0-9]{4}-[0-9]{2}-[0-9]{2}(?:T[0-9:.]+Z?)?' %}
    {%- set number_or_age = '(?:[0-9]+[.]?[0-9]*|[.][0-9]+)(?:[eE][+-]?[0-9]+)?\\w*' %}
    {%- set word = '@?\\w[\\w$]*' %}
    {%- set token = [quoted, open_comment, time, number_or_age, word, '\\S', '$'] | join('|') %}
    {%- do return(modules.re.findall('(' ~ gap ~ ')(' ~ token ~ ')', text)) %}
{% endmacro %}

{# Data: the text inside a quoted token. #}
{% macro _unquoted(token) %} {%- do return(token[1:-1].replace(token[0] * 2, token[0])) %} {% endmacro %}

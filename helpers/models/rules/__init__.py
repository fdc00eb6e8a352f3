"""How the offline stand-in reads and replies: word lists and patterns, with no learning.

words: text to meanings. values: the ids, amounts and names in a text. arguments: values to a
tool's arguments. calls: which tools. talk: replies in words. forms: structured output.
"""

"""The rules of the offline stand-in: it acts only when it can account for every word.

A word is accounted for if it is a function word such as "please", a word of the tool or help page,
or the value of an argument. One word left over, such as "not", "if" or a stray number, means that
the stand-in did not understand, and it says so. docs/stand-in.md gives examples.
"""

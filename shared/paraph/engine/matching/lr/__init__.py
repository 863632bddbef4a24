"""The L&R wide-baseline matcher, from section 2 of Ruiz-del-Solar, Devia, Loncomilla and Concha (2008).

A hypothesis is a row of `members`, a boolean array of (hypotheses, matches), and its affine transform from the
reference to the questioned image. Each step tests all the hypotheses at once.
"""

"""Weka's naive Bayes, in logarithms."""

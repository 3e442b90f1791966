"""RIPPER (Cohen 1995): growing and pruning a rule, description lengths, and the list of rules."""
